// Ownsyscall asks the kernel for its signal mask behind the standard library's back.
package main

func blockedSignals() uint64

func main() { println(blockedSignals()) }
