// Prometheus's Go collector exports all of runtime/metrics, and derives MemStats from them.
package main

import (
	"fmt"
	"runtime"
	"strings"

	"ecosystem/internal/must"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

func main() {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(collectors.MetricsAll)))
	runtime.GC()
	values := map[string]float64{}
	for _, family := range must.Get(registry.Gather()) {
		sample := family.Metric[0]
		values[family.GetName()] = sample.GetGauge().GetValue() + sample.GetCounter().GetValue()
		fmt.Print(family.GetName(), " ", family.GetType())
		for _, bucket := range sample.GetHistogram().GetBucket() {
			fmt.Print(" ", bucket.GetUpperBound())
		}
		fmt.Println()
	}
	const positive = `go_goroutines go_threads go_memstats_alloc_bytes go_memstats_heap_objects go_memstats_mallocs_total
		go_memstats_next_gc_bytes go_memstats_stack_inuse_bytes go_memstats_sys_bytes go_memstats_last_gc_time_seconds`
	for name := range strings.FieldsSeq(positive) {
		fmt.Println(name, values[name] > 0)
	}
	fmt.Println(values["go_gc_cycles_forced_gc_cycles_total"], values["go_gc_gogc_percent"], values["go_sched_gomaxprocs_threads"])
}
