// bbolt holds pointers into a mapped file, which it maps anew as it grows.
package main

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"

	"ecosystem/internal/must"
	bolt "go.etcd.io/bbolt"
)

func main() {
	db := must.Get(bolt.Open("data", 0o600, &bolt.Options{NoSync: true}))
	var wg sync.WaitGroup
	for writer := range 8 {
		wg.Go(func() {
			for batch := range 20 {
				must.Do(db.Batch(func(tx *bolt.Tx) error {
					bucket := must.Get(tx.CreateBucketIfNotExists([]byte("rows")))
					for i := range 200 {
						must.Do(bucket.Put(fmt.Append(nil, i, writer, batch), fmt.Appendf(nil, "%0*d", i, writer)))
					}
					return nil
				}))
			}
		})
	}
	wg.Wait()
	must.Do(db.Close())

	db = must.Get(bolt.Open("data", 0o600, nil))
	must.Do(db.View(func(tx *bolt.Tx) error {
		var held [][]byte
		must.Do(tx.Bucket([]byte("rows")).ForEach(func(key, value []byte) error {
			held = append(held, key, value)
			return nil
		}))
		runtime.GC()
		fmt.Printf("%d %x\n", len(held), sha256.Sum256(fmt.Append(nil, held)))
		return <-tx.Check()
	}))
}
