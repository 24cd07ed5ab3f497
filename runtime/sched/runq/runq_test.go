package runq

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestQueueAgreesWithModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	q := Queue{head: 1<<32 - 1000, tail: 1<<32 - 1000} // so that the counters wrap
	var model []Item
	for item := Item(1); item < 50_000; item++ {
		switch step := random.IntN(1000); {
		case step < 600:
			if fits := q.Put(item); fits != (len(model) < Size) {
				t.Fatalf("Put = %v with %d queued", fits, len(model))
			} else if fits {
				model = append(model, item)
			}
		case len(model) == 0:
		case step < 999:
			if got := q.Take(); got != model[0] {
				t.Fatalf("Take = %d, want %d", got, model[0])
			}
			model = model[1:]
		default:
			var thief Queue
			mark, half := q.Mark(), (len(model)+1)/2
			if !thief.Steal(&q) || !slices.Equal(thief.ring[:thief.Len()], model[:half]) {
				t.Fatalf("stole %v from %v", thief.ring[:thief.Len()], model)
			}
			if model = model[half:]; q.Holds(mark) != (len(model) > 0) {
				t.Fatalf("Holds = %v with %d left", q.Holds(mark), len(model))
			}
		}
		if q.Len() != len(model) {
			t.Fatalf("Len = %d, want %d", q.Len(), len(model))
		}
	}
}

func TestEveryItemIsTakenOnce(t *testing.T) {
	const items = 200_000
	var (
		q     Queue
		taken [items + 1]atomic.Int32 // [0] counts the takes that found nothing
		done  atomic.Bool
		wg    sync.WaitGroup
	)
	drain := func(q *Queue) {
		for q.Len() > 0 {
			taken[q.TakeNext()].Add(1)
			taken[q.Take()].Add(1)
		}
	}
	for range 2 {
		wg.Go(func() {
			for own := new(Queue); !done.Load(); drain(own) {
				own.Steal(&q)
				taken[q.TakeNext()].Add(1)
			}
		})
	}
	for item := Item(1); item <= items; item++ {
		for displaced := q.PutNext(item); displaced != 0 && !q.Put(displaced); {
			taken[q.Take()].Add(1)
		}
	}
	drain(&q)
	done.Store(true)
	wg.Wait()
	for item := 1; item <= items; item++ {
		if n := taken[item].Load(); n != 1 {
			t.Fatalf("item %d was taken %d times", item, n)
		}
	}
}
