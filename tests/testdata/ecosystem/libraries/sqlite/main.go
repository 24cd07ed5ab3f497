// modernc's SQLite is C turned into Go: huge functions, its own allocator, and pointers held as integers.
package main

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"runtime"
	"sync"

	"ecosystem/internal/must"
	"modernc.org/sqlite"
)

func main() {
	sqlite.MustRegisterScalarFunction("collect", 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		runtime.GC()
		return args[0], nil
	})
	db := must.Get(sql.Open("sqlite", "file:data?_pragma=journal_mode(wal)&_pragma=synchronous(off)&_pragma=busy_timeout(600000)"))
	must.Get(db.Exec(`create table t(writer, n, label); create index by_label on t(label)`))
	var wg sync.WaitGroup
	for writer := range 4 {
		wg.Go(func() {
			must.Get(db.Exec(`with recursive c(n) as (select 1 union all select n+1 from c where n < 20000)
				insert into t select ?, n, printf('%x', n*n % 9973) from c`, writer))
		})
	}
	wg.Wait()
	rows := must.Get(db.Query(`select json_array(writer, collect(count(distinct label)), sum(n), max(label)) from t group by writer
		union all select * from pragma_integrity_check`))
	for rows.Next() {
		var row string
		must.Do(rows.Scan(&row))
		fmt.Println(row)
	}
	must.Do(rows.Err())
	must.Do(db.Close())
}
