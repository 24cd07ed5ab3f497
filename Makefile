# GOTOOLCHAIN=go1.27.3 selects the other supported release.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
DIST ?= dist
HOSTS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

# By import path: the standard packages that we add a file to, and those that we replace.
packages = $(sort $(shell cd runtime/std && find . -name '$(1)' -printf '%h\n' | cut -c3-))
EXTENDED = $(call packages,*_extra.go)
RUNTIME = runtime $(filter-out $(EXTENDED),$(call packages,*.go))

# Takes mote's flags, build tags and packages.
staticcheck = tool=$$(go tool -n staticcheck) && root=$$(bin/mote goroot $(1)) && \
	GOROOT="$$root" PATH="$$root/bin:$$PATH" GOTOOLCHAIN=local CGO_ENABLED=0 \
	"$$tool" -checks=inherit,-U1000 -tags '$(2)' -tests=false $(3)

.PHONY: build test lint vet-runtime conformance stress bench dist clean

build:
	CGO_ENABLED=0 go build -o bin/mote ./cmd/mote

test:
	go test ./...
	go test -tags motelowpause ./runtime/gc/heap

# The runtime's own files carry the tag mote, so ./... passes over them.
# They are checked inside the GOROOT that mote derives, as they are compiled.
# Much of it is called only by the compiler or assembly, which U1000 takes for unused.
lint: vet-runtime
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "needs gofmt: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet ./...
	go tool staticcheck ./...
	GOOS=darwin GOARCH=arm64 go vet ./cmd/mote ./internal/build
	GOOS=windows GOARCH=amd64 go vet ./cmd/mote
	$(call staticcheck,,mote,$(RUNTIME))
	$(call staticcheck,,mote motecheck motetrace motelowpause,$(RUNTIME))
	$(call staticcheck,-lean,mote motelean,runtime os)
	! { $(call staticcheck,,mote,$(EXTENDED)); } | grep _extra.go

vet-runtime: build
	bin/mote vet $(RUNTIME) $(EXTENDED)
	bin/mote vet -check -lowpause $(RUNTIME)
	bin/mote vet -lean os

conformance:
	go run ./tests/conformance

stress:
	go run ./tests/stress

bench:
	go run ./tests/bench

dist: $(HOSTS:%=dist-%)

dist-%: ARCHIVE = mote-$(VERSION)-$*
dist-%:
	rm -rf "$(DIST)/$(ARCHIVE)"
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) CGO_ENABLED=0 \
		go build -trimpath -ldflags='-s -w' -o "$(DIST)/$(ARCHIVE)/" ./cmd/mote
	cp -R LICENSE $(wildcard README.md CHANGELOG.md) docs "$(DIST)/$(ARCHIVE)"
	tar -C "$(DIST)" --owner=0 --group=0 --sort=name -czf "$(DIST)/$(ARCHIVE).tar.gz" "$(ARCHIVE)"
	rm -rf "$(DIST)/$(ARCHIVE)"

clean:
	rm -rf bin dist
