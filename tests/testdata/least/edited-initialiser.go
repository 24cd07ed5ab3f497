// The linker erases both statements and calls from the initialiser of package net.
package main

import "net"

func main() { println(net.IPv4(127, 0, 0, 1).IsLoopback()) }
