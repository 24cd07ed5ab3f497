# Needs only Go and make. GOTOOLCHAIN=go1.27.3 selects the other supported release.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
DIST ?= dist
ARCHIVE = mote-$(VERSION)-linux-amd64

# Package runtime and the standard packages that we replace, by import path.
RUNTIME = runtime $(sort $(shell cd runtime/std && find . -name '*.go' -printf '%h\n' | cut -c3-))

.PHONY: build test lint vet-runtime conformance stress bench dist clean

build:
	CGO_ENABLED=0 go build -o bin/mote ./cmd/mote

test:
	go test ./...

# The runtime's own files carry the tag mote, so ./... passes over them.
# They are checked inside the GOROOT that mote derives, as they are compiled.
# Much of it is called only by the compiler or assembly, which U1000 takes for unused.
lint: vet-runtime
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "needs gofmt: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet ./...
	go tool staticcheck ./...
	staticcheck=$$(go tool -n staticcheck) && root=$$(bin/mote goroot) && \
	for tags in mote mote,motecheck; do \
		GOROOT="$$root" PATH="$$root/bin:$$PATH" GOTOOLCHAIN=local CGO_ENABLED=0 \
			"$$staticcheck" -checks=inherit,-U1000 -tags $$tags -tests=false $(RUNTIME) || exit 1; \
	done

vet-runtime: build
	bin/mote vet $(RUNTIME)
	bin/mote vet -check $(RUNTIME)
	bin/mote vet -lean os
	bin/mote vet -lean os

conformance:
	go run ./tests/conformance

stress:
	go run ./tests/stress

bench:
	go run ./tests/bench

dist:
	rm -rf "$(DIST)/$(ARCHIVE)"
	CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$(DIST)/$(ARCHIVE)/mote" ./cmd/mote
	cp -R LICENSE $(wildcard README.md) docs "$(DIST)/$(ARCHIVE)"
	tar -C "$(DIST)" --owner=0 --group=0 --sort=name -czf "$(DIST)/$(ARCHIVE).tar.gz" "$(ARCHIVE)"
	rm -rf "$(DIST)/$(ARCHIVE)"

clean:
	rm -rf bin dist
