//go:build mote

// The line that opens a goroutine's traceback:
//
//	goroutine 7 gp=0x5c1200 m=nil [chan receive (durable), 3 minutes, locked to thread, synctest bubble 1]:

package runtime

import "internal/runtime/pprof/label"

func printHeader(gp *g, show detail) {
	printCount("goroutine ", gp.goid)
	if show&showAddresses != 0 {
		printField(" gp=", addressOf(gp))
		if mp := gp.m; mp == nil {
			printstring(" m=nil")
		} else {
			printCount(" m=", mp.procid)
			printField(" mp=", addressOf(mp))
		}
	}
	printstring(" [")
	printstring(gp.stateName())
	if gp.bubble != nil {
		printDurability(gp)
	}
	if gp.idleSince != 0 {
		printMinutes(gp)
	}
	// A panic that ends initialisation also ends the lock that initialisers run under.
	if gp.lockedm != nil && (mainStarted || gp != crash.panicking || gp.lockedm.lockedExt != 0) {
		printstring(", locked to thread")
	}
	if gp.bubble != nil {
		printCount(", synctest bubble ", gp.bubble.id)
	}
	if gp.labels == nil || !endHeaderWithLabels(gp) {
		printstring("]:\n")
	}
}

//go:noinline
func printDurability(gp *g) {
	if gp.status() == _Gwaiting && gp.waitreason.durable() {
		printstring(" (durable)")
	}
}

// noteIdle is called when a collection finds gp. Parking must not cost a reading of the clock,
// so a wait is timed from the first collection during it.
func (gp *g) noteIdle() {
	if gp.idleSince == 0 && gp.status() == _Gwaiting {
		gp.idleSince = secondsClock()
	}
}

// secondsClock is never 0.
func secondsClock() uint32 { return uint32(nanotime()/1e9) + 1 }

//go:noinline
func printMinutes(gp *g) {
	if minutes := (secondsClock() - gp.idleSince) / 60; minutes != 0 && gp.status() == _Gwaiting {
		printCount(", ", uint64(minutes))
		printstring(" minutes")
	}
}

// endHeaderWithLabels adds the goroutine's profile labels, and reports whether it had any to show.
//
//go:noinline
func endHeaderWithLabels(gp *g) bool {
	labels, setting := (*label.Set)(gp.labels).List, godebug("tracebacklabels")
	if len(labels) == 0 || setting != "1" && (setting != "" || !labelsByDefault) {
		return false
	}
	separator := labelsOpening
	for _, l := range labels {
		printstring(separator)
		printLabelText(l.Key)
		printstring(": ")
		printLabelText(l.Value)
		separator = ", "
	}
	printstring(labelsClosing)
	return true
}
