//go:build mote

// Gates: how code that is always linked calls code that only some programs can need.
//
// The linker keeps whatever is referred to, so the scheduler's call of pollEvents would put the poller in every
// program. It also reads the table below, and leaves out what a gate holds unless one of its keys is linked.
//
// A call of a function that was left out is a fatal error. So each stands behind a condition that only
// the key can make true, such as poller.started, or else behind the gate's flag.

package runtime

import "internal/cpu"

// No function in a gate may be inlined.
type gate struct {
	keys  []any // functions, or variables that code outside the runtime reads
	holds []any
	flag  *bool // cleared if the gate stays closed

	before, after func() // if it opens, these run before and after the package initialisers
}

var (
	hasGoroutines      = true // besides the main one, or that one can end
	hasThreads         = true
	hasLockOSThread    = true
	hasAllThreadsCalls = true
	hasCPUProfile      = true
	readsEnvironment   = true
	makesSecrets       = true
	countsCPUs         = true
	readsProcs         = true
	readsClock         = true
	hasHeap            = true
	hasHeapProfile     = true
	hasMetrics         = true
	countsObjects      = true
	hasPanics          = true
	hasDefers          = true
	hashesKeys         = true
	unwindsOften       = true
	scansStacks        = true
	readsCPUFeatures   = true
	readsPauses        = true
	readsGodebugCounts = true
)

var gates = [...]gate{
	{
		keys:  []any{spawn, Goexit},
		holds: []any{goexit0, moveFreeGs, unlistDeadGs, (*g).postponeStack, printCreator, (*semaBucket).park, (*semaBucket).wake},
		flag:  &hasGoroutines,
	},
	{
		keys: []any{startThreads},
		holds: []any{
			serve, handOffEarly, checkExpectation, sleepInSyscall, stopTakingTurns, setAlarm, startm, exitThread, exitsyscallSlow, awaitDrop, severalProcs, (*marker).markTogether,
			preempted, answerPreemptSignal, gather, freezeTheWorld, excuseRunning, awaitPanics,
		},
		flag: &hasThreads,
	},
	{keys: []any{startFirstThread}, holds: []any{(*mutex).contend}},
	{keys: []any{LockOSThread}, holds: []any{changeNamespaces, dismissSpare}, flag: &hasLockOSThread},
	{keys: []any{syscall_doAllThreadsSyscall}, holds: []any{repeatSyscall}, flag: &hasAllThreadsCalls},
	{keys: []any{&ownSyscalls}, before: takeNoShortCuts},
	{keys: []any{signal_enable}, holds: []any{notifySignal}},
	{keys: []any{SetCPUProfileRate}, holds: []any{takeCPUSample, startProfileTimer, stopProfileTimer}, flag: &hasCPUProfile},
	{keys: []any{syscall_runtime_envs}, holds: []any{moveEnvironment}, flag: &readsEnvironment},
	{keys: []any{randSlow}, holds: []any{takeRandomKey}, flag: &makesSecrets},
	{keys: []any{NumCPU}, holds: []any{countCPUsAtBoot}, flag: &countsCPUs},
	{keys: []any{GOMAXPROCS, SetDefaultGOMAXPROCS, startThreads, readMetrics}, holds: []any{currentProcs}, flag: &readsProcs},
	{keys: []any{readClock}, holds: []any{findVDSOClock}, flag: &readsClock},
	{
		keys:  []any{(*timer).set},
		holds: []any{earliestTimer, runTimers, markTimers, (*timer).beforeReceive, (*timer).afterWait},
	},
	{keys: []any{deadlock}, holds: []any{waitReason.name}}, // whatever parks can deadlock
	{keys: []any{newBubble}, holds: []any{(*bubble).block, (*bubble).leave, printDurability}},
	{keys: []any{pprof_setLabels}, holds: []any{endHeaderWithLabels}},
	{keys: []any{startPoller}, holds: []any{pollEvents, ringBell}},
	{keys: []any{pollSetDeadline}, holds: []any{(*pollDesc).armDeadline, disarmDeadline}},

	{
		keys:  []any{initHeap},
		holds: []any{allocateBytes, collectQuietly, collectIfOverCeiling, (*stackCache).takeFromHeap, (*stackCache).freeToHeap, printMinutes},
		flag:  &hasHeap,
	},
	{keys: []any{initHeap}, holds: []any{(*g).scanNow, (*m).collectWhileIdle, (*barrierLog).flush}},
	{keys: []any{ReadMemStats, readMetrics}, holds: []any{startCounting, countFrees}, flag: &countsObjects},
	{
		keys:  []any{readMetrics},
		holds: []any{beginMeasuring, sampleLatency, endLatency, timeStop, timeLockWait, timeRelease, accountCPU, (*busyTime).begin, (*busyTime).end},
		flag:  &hasMetrics,
	},
	{keys: []any{spawn, readMetrics, readGoroutines}, holds: []any{doChores}},
	{keys: []any{readGoroutines}, holds: []any{addToProfile}},
	{keys: []any{(*delayProfile).setRate}, holds: []any{parkAndTime, chargeUnlock}},
	{keys: []any{initHeap, spawn}, holds: []any{moveStacks}},
	{keys: []any{initHeap, spawn, deferreturn, Callers}, holds: []any{cachedSite}, flag: &unwindsOften},
	{keys: []any{initHeap, newstack}, holds: []any{(*callSite).decodePointers}, flag: &scansStacks},
	{keys: []any{(*watchShard).add}, holds: []any{settleWatches, shrinkWatchTables, (*marker).markForSomeFinalizers, settleSomeWatches}},
	{keys: []any{SetFinalizer, addCleanup}, holds: []any{startFinalizers, yieldToFinalizers}},

	{keys: []any{gopanic, deferreturn}, holds: []any{panicmem, panicfloat, printInterruptedPanics}, flag: &hasPanics},
	{keys: []any{deferreturn, Goexit}, holds: []any{(*deferCursor).next, (*callSite).decodeDefers}, flag: &hasDefers},
	{keys: []any{gorecover}, holds: []any{recovery}},
	{keys: []any{setPanicOnFault}, holds: []any{panicmemAddr}},

	// A panic can have a float for its value only if the descriptor of such a type names one of these.
	{keys: []any{f32equal, f64equal, c64equal, c128equal}, holds: []any{printFloatValue}},

	{
		keys:  []any{&cpu.X86, &x86HasAVX, &x86HasFMA, &x86HasPOPCNT, &x86HasSSE41},
		holds: []any{initCPUAtBoot},
		flag:  &readsCPUFeatures,
	},
	{keys: []any{memhash, memhash32, memhash64}, holds: []any{firstMapSeed}, flag: &hashesKeys},
	{keys: []any{initCPU}, holds: []any{moveWide, clearWide}},
	{keys: []any{spillArgs}, holds: []any{(*frame).eachReflectArg, (*frame).visitReflectRegisters}},
	{keys: []any{pauseHistory}, holds: []any{recordPause}, flag: &readsPauses},
	{keys: []any{godebugEvents}, holds: []any{godebugCount}, flag: &readsGodebugCounts},

	// A measurement is taken only in a program that can read it.
	{
		keys:   []any{readHeapProfile},
		holds:  []any{offerObject, settleSamples},
		flag:   &hasHeapProfile,
		before: startHeapProfile, after: startHeapProfile,
	},
}
