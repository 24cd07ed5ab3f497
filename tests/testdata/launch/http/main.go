// A typical use of net/http, which is linked but has nothing to do, for timing its launch.
package main

import (
	"net/http"
	"os"
)

func main() {
	if len(os.Args) > 1 {
		http.ListenAndServe("127.0.0.1:0", http.FileServer(http.Dir(".")))
	}
}
