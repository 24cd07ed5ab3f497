// Cat copies the named files, or else its input, to its output. It imports only os.
package main

import "os"

var buffer [64 << 10]byte

func main() {
	names := []string{"-"}
	if len(os.Args) > 1 {
		names = os.Args[1:]
	}
	status := 0
	for _, name := range names {
		if err := cat(name); err != nil {
			println("cat:", err.Error())
			status = 1
		}
	}
	os.Exit(status)
}

func cat(name string) error {
	if name == "-" {
		return copyOut(os.Stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return copyOut(file)
}

func copyOut(file *os.File) error {
	for {
		n, err := file.Read(buffer[:])
		// Read wraps every failure in a PathError, so any other error is io.EOF.
		if _, failed := err.(*os.PathError); failed {
			return err
		}
		if err != nil {
			return nil
		}
		if _, err := os.Stdout.Write(buffer[:n]); err != nil {
			return err
		}
	}
}
