package linked

// readTypesGo127 reads the ranges in which Go 1.27 keeps types and itabs back to back.
func (d *decoder) readTypesGo127() {
	const (
		typesField   = 296 // of moduledata: types, typedesclen, etypes, itaboffset, itabsize
		methodsField = 24  // of an itab
		methodCount  = 64  // of an interface's descriptor
	)
	fields := d.at(d.address("runtime.firstmoduledata") + typesField)
	if fields.unsigned(8) != d.TypesStart {
		d.failf("not a program of Go 1.26 or 1.27: its moduledata has another layout")
	}
	d.TypeDescriptorsLen = fields.unsigned(8)
	fields.bytes(8)
	addr := d.TypesStart + fields.unsigned(8)
	for end := addr + fields.unsigned(8); addr < end && d.err == nil; {
		itab := d.addItab(addr)
		methods := uint64(1) // the itab of a failed assertion has one, which is nil
		if d.at(addr+methodsField).unsigned(8) != 0 {
			methods = d.at(itab.Inter + methodCount).unsigned(4)
		}
		addr += methodsField + 8*methods
	}
}
