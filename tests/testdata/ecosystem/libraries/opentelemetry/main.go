// OpenTelemetry exports nothing at all if one of the runtime's metrics is missing.
package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"ecosystem/internal/must"
	otelruntime "go.opentelemetry.io/contrib/instrumentation/runtime"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

func main() {
	reader := metric.NewManualReader(metric.WithProducer(otelruntime.NewProducer()))
	must.Do(otelruntime.Start(otelruntime.WithMeterProvider(metric.NewMeterProvider(metric.WithReader(reader)))))
	var wg sync.WaitGroup
	for range 1000 {
		wg.Go(runtime.Gosched)
	}
	wg.Wait()
	runtime.GC()

	var collected metricdata.ResourceMetrics
	must.Do(reader.Collect(context.Background(), &collected))
	var lines []string
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			lines = append(lines, fmt.Sprint(m.Name, " ", m.Unit, " ", describe(m.Data)))
		}
	}
	slices.Sort(lines)
	fmt.Println(strings.Join(lines, "\n"))
}

func describe(data metricdata.Aggregation) string {
	switch data := data.(type) {
	case metricdata.Sum[int64]:
		positive := 0
		for _, point := range data.DataPoints {
			if point.Value > 0 {
				positive++
			}
		}
		return fmt.Sprint(positive, " positive of ", len(data.DataPoints))
	case metricdata.Histogram[float64]:
		return fmt.Sprint(data.DataPoints[0].Count > 0, data.DataPoints[0].Bounds)
	}
	return fmt.Sprintf("%T", data)
}
