// Badger and its cache, ristretto, link to the runtime's hash, clock and random numbers, and compact in the background.
package main

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"ecosystem/internal/must"
	"github.com/dgraph-io/badger/v4"
)

func main() {
	options := badger.DefaultOptions("data").WithLogger(nil).WithMemTableSize(1 << 20).WithValueThreshold(256).WithValueLogFileSize(4 << 20)
	db := must.Get(badger.Open(options))
	var wg sync.WaitGroup
	for writer := range 4 {
		wg.Go(func() {
			batch := db.NewWriteBatch()
			for i := range 20_000 {
				must.Do(batch.Set(fmt.Append(nil, i, writer), fmt.Appendf(nil, "%0*d", i%400, i)))
			}
			must.Do(batch.Flush())
		})
	}
	wg.Wait()
	must.Do(db.Close())

	db = must.Get(badger.Open(options))
	must.Do(db.Flatten(2))
	rows, digest := 0, sha256.New()
	must.Do(db.View(func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.DefaultIteratorOptions)
		defer it.Close()
		for it.Rewind(); it.Valid(); it.Next() {
			rows++
			digest.Write(must.Get(must.Get(txn.Get(it.Item().Key())).ValueCopy(nil)))
		}
		return nil
	}))
	fmt.Printf("%d %x\n", rows, digest.Sum(nil))
	must.Do(db.Close())
}
