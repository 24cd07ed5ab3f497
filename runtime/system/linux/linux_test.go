package linux

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestConstantsMatchTheKernel(t *testing.T) {
	for name, pair := range map[string][2]int64{
		"SYS_READ":                   {SYS_READ, int64(unix.SYS_READ)},
		"SYS_WRITE":                  {SYS_WRITE, int64(unix.SYS_WRITE)},
		"SYS_CLOSE":                  {SYS_CLOSE, int64(unix.SYS_CLOSE)},
		"SYS_POLL":                   {SYS_POLL, int64(unix.SYS_POLL)},
		"SYS_MMAP":                   {SYS_MMAP, int64(unix.SYS_MMAP)},
		"SYS_MUNMAP":                 {SYS_MUNMAP, int64(unix.SYS_MUNMAP)},
		"SYS_RT_SIGACTION":           {SYS_RT_SIGACTION, int64(unix.SYS_RT_SIGACTION)},
		"SYS_RT_SIGPROCMASK":         {SYS_RT_SIGPROCMASK, int64(unix.SYS_RT_SIGPROCMASK)},
		"SYS_RT_SIGRETURN":           {SYS_RT_SIGRETURN, int64(unix.SYS_RT_SIGRETURN)},
		"SYS_SCHED_YIELD":            {SYS_SCHED_YIELD, int64(unix.SYS_SCHED_YIELD)},
		"SYS_MADVISE":                {SYS_MADVISE, int64(unix.SYS_MADVISE)},
		"SYS_GETPID":                 {SYS_GETPID, int64(unix.SYS_GETPID)},
		"SYS_CLONE":                  {SYS_CLONE, int64(unix.SYS_CLONE)},
		"SYS_EXIT":                   {SYS_EXIT, int64(unix.SYS_EXIT)},
		"SYS_FCNTL":                  {SYS_FCNTL, int64(unix.SYS_FCNTL)},
		"SYS_SIGALTSTACK":            {SYS_SIGALTSTACK, int64(unix.SYS_SIGALTSTACK)},
		"SYS_ARCH_PRCTL":             {SYS_ARCH_PRCTL, int64(unix.SYS_ARCH_PRCTL)},
		"SYS_GETTID":                 {SYS_GETTID, int64(unix.SYS_GETTID)},
		"SYS_FUTEX":                  {SYS_FUTEX, int64(unix.SYS_FUTEX)},
		"SYS_SCHED_GETAFFINITY":      {SYS_SCHED_GETAFFINITY, int64(unix.SYS_SCHED_GETAFFINITY)},
		"SYS_CLOCK_GETTIME":          {SYS_CLOCK_GETTIME, int64(unix.SYS_CLOCK_GETTIME)},
		"SYS_EXIT_GROUP":             {SYS_EXIT_GROUP, int64(unix.SYS_EXIT_GROUP)},
		"SYS_EPOLL_CTL":              {SYS_EPOLL_CTL, int64(unix.SYS_EPOLL_CTL)},
		"SYS_TGKILL":                 {SYS_TGKILL, int64(unix.SYS_TGKILL)},
		"SYS_OPENAT":                 {SYS_OPENAT, int64(unix.SYS_OPENAT)},
		"SYS_EPOLL_PWAIT":            {SYS_EPOLL_PWAIT, int64(unix.SYS_EPOLL_PWAIT)},
		"SYS_EVENTFD2":               {SYS_EVENTFD2, int64(unix.SYS_EVENTFD2)},
		"SYS_EPOLL_CREATE1":          {SYS_EPOLL_CREATE1, int64(unix.SYS_EPOLL_CREATE1)},
		"SYS_PREAD64":                {SYS_PREAD64, int64(unix.SYS_PREAD64)},
		"SYS_TIMER_CREATE":           {SYS_TIMER_CREATE, int64(unix.SYS_TIMER_CREATE)},
		"SYS_TIMER_SETTIME":          {SYS_TIMER_SETTIME, int64(unix.SYS_TIMER_SETTIME)},
		"SYS_TIMER_DELETE":           {SYS_TIMER_DELETE, int64(unix.SYS_TIMER_DELETE)},
		"SYS_FSTAT":                  {SYS_FSTAT, int64(unix.SYS_FSTAT)},
		"SYS_LSEEK":                  {SYS_LSEEK, int64(unix.SYS_LSEEK)},
		"SYS_IOCTL":                  {SYS_IOCTL, int64(unix.SYS_IOCTL)},
		"SYS_PWRITE64":               {SYS_PWRITE64, int64(unix.SYS_PWRITE64)},
		"SYS_READV":                  {SYS_READV, int64(unix.SYS_READV)},
		"SYS_WRITEV":                 {SYS_WRITEV, int64(unix.SYS_WRITEV)},
		"SYS_PRCTL":                  {SYS_PRCTL, int64(unix.SYS_PRCTL)},
		"SYS_PIVOT_ROOT":             {SYS_PIVOT_ROOT, int64(unix.SYS_PIVOT_ROOT)},
		"SYS_CHROOT":                 {SYS_CHROOT, int64(unix.SYS_CHROOT)},
		"SYS_MOUNT":                  {SYS_MOUNT, int64(unix.SYS_MOUNT)},
		"SYS_UMOUNT2":                {SYS_UMOUNT2, int64(unix.SYS_UMOUNT2)},
		"SYS_SCHED_SETAFFINITY":      {SYS_SCHED_SETAFFINITY, int64(unix.SYS_SCHED_SETAFFINITY)},
		"SYS_NEWFSTATAT":             {SYS_NEWFSTATAT, int64(unix.SYS_NEWFSTATAT)},
		"SYS_UNSHARE":                {SYS_UNSHARE, int64(unix.SYS_UNSHARE)},
		"SYS_PRLIMIT64":              {SYS_PRLIMIT64, int64(unix.SYS_PRLIMIT64)},
		"SYS_SETNS":                  {SYS_SETNS, int64(unix.SYS_SETNS)},
		"SYS_SECCOMP":                {SYS_SECCOMP, int64(unix.SYS_SECCOMP)},
		"SYS_GETRANDOM":              {SYS_GETRANDOM, int64(unix.SYS_GETRANDOM)},
		"SYS_MOVE_MOUNT":             {SYS_MOVE_MOUNT, int64(unix.SYS_MOVE_MOUNT)},
		"SYS_LANDLOCK_RESTRICT_SELF": {SYS_LANDLOCK_RESTRICT_SELF, int64(unix.SYS_LANDLOCK_RESTRICT_SELF)},
		"SYS_WAIT4":                  {SYS_WAIT4, int64(unix.SYS_WAIT4)},
		"SYS_FORK":                   {SYS_FORK, int64(unix.SYS_FORK)},
		"SYS_VFORK":                  {SYS_VFORK, int64(unix.SYS_VFORK)},
		"SYS_EXECVE":                 {SYS_EXECVE, int64(unix.SYS_EXECVE)},
		"SYS_EXECVEAT":               {SYS_EXECVEAT, int64(unix.SYS_EXECVEAT)},
		"SYS_CLONE3":                 {SYS_CLONE3, int64(unix.SYS_CLONE3)},
		"SYS_SETRLIMIT":              {SYS_SETRLIMIT, int64(unix.SYS_SETRLIMIT)},
		"SYS_WAITID":                 {SYS_WAITID, int64(unix.SYS_WAITID)},
		"ESRCH":                      {ESRCH, int64(unix.ESRCH)},
		"EBADF":                      {EBADF, int64(unix.EBADF)},
		"ENOMEM":                     {ENOMEM, int64(unix.ENOMEM)},
		"EEXIST":                     {EEXIST, int64(unix.EEXIST)},
		"EINVAL":                     {EINVAL, int64(unix.EINVAL)},
		"EUSERS":                     {EUSERS, int64(unix.EUSERS)},
		"ETIMEDOUT":                  {ETIMEDOUT, int64(unix.ETIMEDOUT)},
		"F_GETFD":                    {F_GETFD, int64(unix.F_GETFD)},
		"PROT_NONE":                  {PROT_NONE, int64(unix.PROT_NONE)},
		"CLONE_NEWTIME":              {CLONE_NEWTIME, int64(unix.CLONE_NEWTIME)},
		"CLONE_NEWNS":                {CLONE_NEWNS, int64(unix.CLONE_NEWNS)},
		"CLONE_NEWUSER":              {CLONE_NEWUSER, int64(unix.CLONE_NEWUSER)},
		"CLONE_NEWPID":               {CLONE_NEWPID, int64(unix.CLONE_NEWPID)},
		"NS_GET_NSTYPE":              {NS_GET_NSTYPE, int64(unix.NS_GET_NSTYPE)},
		"SYS_GETRUSAGE":              {SYS_GETRUSAGE, int64(unix.SYS_GETRUSAGE)},
		"RUSAGE_THREAD":              {RUSAGE_THREAD, int64(unix.RUSAGE_THREAD)},
		"sizeof rusage":              {int64(unsafe.Sizeof(rusage{})), int64(unsafe.Sizeof(unix.Rusage{}))},
		"offset of Nvcsw":            {int64(unsafe.Offsetof(rusage{}.voluntarySwitches)), int64(unsafe.Offsetof(unix.Rusage{}.Nvcsw))},
		"EINTR":                      {EINTR, int64(unix.EINTR)},
		"EAGAIN":                     {EAGAIN, int64(unix.EAGAIN)},
		"AT_FDCWD":                   {AT_FDCWD, int64(unix.AT_FDCWD)},
		"O_RDWR":                     {O_RDWR, int64(unix.O_RDWR)},
		"O_NONBLOCK":                 {O_NONBLOCK, int64(unix.O_NONBLOCK)},
		"O_CLOEXEC":                  {O_CLOEXEC, int64(unix.O_CLOEXEC)},
		"O_PATH":                     {O_PATH, int64(unix.O_PATH)},
		"POLLNVAL":                   {POLLNVAL, int64(unix.POLLNVAL)},
		"PROT_READ":                  {PROT_READ, int64(unix.PROT_READ)},
		"PROT_WRITE":                 {PROT_WRITE, int64(unix.PROT_WRITE)},
		"MAP_PRIVATE":                {MAP_PRIVATE, int64(unix.MAP_PRIVATE)},
		"MAP_ANONYMOUS":              {MAP_ANONYMOUS, int64(unix.MAP_ANONYMOUS)},
		"MAP_FIXED_NOREPLACE":        {MAP_FIXED_NOREPLACE, int64(unix.MAP_FIXED_NOREPLACE)},
		"MADV_HUGEPAGE":              {MADV_HUGEPAGE, int64(unix.MADV_HUGEPAGE)},
		"MADV_DONTNEED":              {MADV_DONTNEED, int64(unix.MADV_DONTNEED)},
		"CLOCK_REALTIME":             {CLOCK_REALTIME, int64(unix.CLOCK_REALTIME)},
		"CLOCK_MONOTONIC":            {CLOCK_MONOTONIC, int64(unix.CLOCK_MONOTONIC)},
		"CLONE_VM":                   {CLONE_VM, int64(unix.CLONE_VM)},
		"CLONE_FS":                   {CLONE_FS, int64(unix.CLONE_FS)},
		"CLONE_FILES":                {CLONE_FILES, int64(unix.CLONE_FILES)},
		"CLONE_SIGHAND":              {CLONE_SIGHAND, int64(unix.CLONE_SIGHAND)},
		"CLONE_THREAD":               {CLONE_THREAD, int64(unix.CLONE_THREAD)},
		"CLONE_SYSVSEM":              {CLONE_SYSVSEM, int64(unix.CLONE_SYSVSEM)},
		"CLONE_SETTLS":               {CLONE_SETTLS, int64(unix.CLONE_SETTLS)},
		"CLONE_PARENT_SETTID":        {CLONE_PARENT_SETTID, int64(unix.CLONE_PARENT_SETTID)},
		"CLONE_CHILD_CLEARTID":       {CLONE_CHILD_CLEARTID, int64(unix.CLONE_CHILD_CLEARTID)},
		"EPOLL_CTL_ADD":              {EPOLL_CTL_ADD, int64(unix.EPOLL_CTL_ADD)},
		"EPOLL_CTL_DEL":              {EPOLL_CTL_DEL, int64(unix.EPOLL_CTL_DEL)},
		"EPOLLIN":                    {EPOLLIN, int64(unix.EPOLLIN)},
		"EPOLLOUT":                   {EPOLLOUT, int64(unix.EPOLLOUT)},
		"EPOLLERR":                   {EPOLLERR, int64(unix.EPOLLERR)},
		"EPOLLHUP":                   {EPOLLHUP, int64(unix.EPOLLHUP)},
		"EPOLLRDHUP":                 {EPOLLRDHUP, int64(unix.EPOLLRDHUP)},
		"EPOLLET":                    {EPOLLET, int64(unix.EPOLLET)},
		"SIG_BLOCK":                  {SIG_BLOCK, int64(unix.SIG_BLOCK)},
		"SIG_UNBLOCK":                {SIG_UNBLOCK, int64(unix.SIG_UNBLOCK)},
		"SIG_SETMASK":                {SIG_SETMASK, int64(unix.SIG_SETMASK)},
		"SIGHUP":                     {int64(SIGHUP), int64(unix.SIGHUP)},
		"SIGINT":                     {int64(SIGINT), int64(unix.SIGINT)},
		"SIGQUIT":                    {int64(SIGQUIT), int64(unix.SIGQUIT)},
		"SIGILL":                     {int64(SIGILL), int64(unix.SIGILL)},
		"SIGTRAP":                    {int64(SIGTRAP), int64(unix.SIGTRAP)},
		"SIGABRT":                    {int64(SIGABRT), int64(unix.SIGABRT)},
		"SIGBUS":                     {int64(SIGBUS), int64(unix.SIGBUS)},
		"SIGFPE":                     {int64(SIGFPE), int64(unix.SIGFPE)},
		"SIGKILL":                    {int64(SIGKILL), int64(unix.SIGKILL)},
		"SIGUSR1":                    {int64(SIGUSR1), int64(unix.SIGUSR1)},
		"SIGSEGV":                    {int64(SIGSEGV), int64(unix.SIGSEGV)},
		"SIGUSR2":                    {int64(SIGUSR2), int64(unix.SIGUSR2)},
		"SIGPIPE":                    {int64(SIGPIPE), int64(unix.SIGPIPE)},
		"SIGALRM":                    {int64(SIGALRM), int64(unix.SIGALRM)},
		"SIGTERM":                    {int64(SIGTERM), int64(unix.SIGTERM)},
		"SIGSTKFLT":                  {int64(SIGSTKFLT), int64(unix.SIGSTKFLT)},
		"SIGCHLD":                    {int64(SIGCHLD), int64(unix.SIGCHLD)},
		"SIGCONT":                    {int64(SIGCONT), int64(unix.SIGCONT)},
		"SIGSTOP":                    {int64(SIGSTOP), int64(unix.SIGSTOP)},
		"SIGTSTP":                    {int64(SIGTSTP), int64(unix.SIGTSTP)},
		"SIGTTIN":                    {int64(SIGTTIN), int64(unix.SIGTTIN)},
		"SIGTTOU":                    {int64(SIGTTOU), int64(unix.SIGTTOU)},
		"SIGURG":                     {int64(SIGURG), int64(unix.SIGURG)},
		"SIGXCPU":                    {int64(SIGXCPU), int64(unix.SIGXCPU)},
		"SIGXFSZ":                    {int64(SIGXFSZ), int64(unix.SIGXFSZ)},
		"SIGVTALRM":                  {int64(SIGVTALRM), int64(unix.SIGVTALRM)},
		"SIGPROF":                    {int64(SIGPROF), int64(unix.SIGPROF)},
		"SIGWINCH":                   {int64(SIGWINCH), int64(unix.SIGWINCH)},
		"SIGIO":                      {int64(SIGIO), int64(unix.SIGIO)},
		"SIGPWR":                     {int64(SIGPWR), int64(unix.SIGPWR)},
		"SIGSYS":                     {int64(SIGSYS), int64(unix.SIGSYS)},
		"sizeof Timespec":            {int64(unsafe.Sizeof(Timespec{})), int64(unsafe.Sizeof(unix.Timespec{}))},
		"sizeof EpollEvent":          {int64(unsafe.Sizeof(EpollEvent{})), int64(unsafe.Sizeof(unix.EpollEvent{}))},
		"offset of Revents":          {int64(unsafe.Offsetof(PollFd{}.Revents)), int64(unsafe.Offsetof(unix.PollFd{}.Revents))},
		"offset of Code":             {int64(unsafe.Offsetof(Siginfo{}.Code)), int64(unsafe.Offsetof(unix.Siginfo{}.Code))},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is %d, want %d", name, pair[0], pair[1])
		}
	}
}

func TestMapDoesNotReplace(t *testing.T) {
	addr := uintptr(Map(0, PageSize))
	defer Unmap(addr, PageSize)
	*At[int](addr) = 7
	if again := Map(addr, PageSize); again != -EEXIST || *At[int](addr) != 7 {
		t.Errorf("mapping over %#x gave %#x", addr, again)
	}
}

func TestVDSOSymbol(t *testing.T) {
	auxv, err := unix.Auxv()
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range auxv {
		if image := pair[1]; pair[0] == AT_SYSINFO_EHDR {
			if addr := VDSOSymbol(image, "__vdso_clock_gettime"); addr <= image || addr > image+16*PageSize {
				t.Errorf("the clock is at %#x, in an image at %#x", addr, image)
			}
			if addr := VDSOSymbol(image, "__vdso_clock"); addr != 0 {
				t.Errorf("found a mere prefix at %#x", addr)
			}
			return
		}
	}
	t.Skip("the kernel maps no vDSO")
}
