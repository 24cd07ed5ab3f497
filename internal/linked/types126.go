package linked

// readTypesGo126 reads the sections in which Go 1.26 lists types and itabs.
func (d *decoder) readTypesGo126() {
	typelinks, itablinks := d.ELF.Section(".typelink"), d.ELF.Section(".itablink")
	if typelinks == nil || itablinks == nil {
		d.failf("not a program of Go 1.26 or 1.27: it has no list of types")
		return
	}
	d.Typelinks = d.Contents(typelinks)
	for list := (stream{d, d.Contents(itablinks)}); len(list.rest) > 0 && d.err == nil; {
		d.addItab(list.unsigned(8))
	}
}
