// No interface in this program lists String, and the table has entries before it that are dropped.
package main

type T int

func (T) A()             {}
func (T) Error(int)      {}
func (T) String() string { return "text" }

func main() { panic(T(0)) }
