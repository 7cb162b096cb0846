# See docs/background/development.md. Targets that need Python packages make .venv first.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
LIBRARY := python/linevec/liblinevec.$(if $(filter Darwin,$(shell uname)),dylib,so)
STRICT := -Wall -Wextra -Wpedantic -Werror

.PHONY: demo test test-c test-avx512 lint docs bench wheel lib generate clean

demo: .venv/has-plot lib
	"$(BIN)/python" docs/examples/demo.py build/demo

test: .venv/has-test lib test-c
	go test ./...
	"$(BIN)/python" -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-c: lib
	mkdir -p build
	$(CC) -std=c99 $(STRICT) -fsyntax-only -x c cshared/linevec.h
	$(CC) -std=c++11 $(STRICT) -fsyntax-only -x c++ cshared/linevec.h
	$(CC) -std=c23 $(STRICT) -Icshared -o build/example cshared/example/main.c \
		-Lpython/linevec -llinevec -lm
	LD_LIBRARY_PATH=python/linevec DYLD_LIBRARY_PATH=python/linevec build/example build/example.model

test-avx512:
	.ci/avx512

lint: .venv/has-dev
	! gofmt -l benchmarks cshared golib | grep .
	go vet ./...
	go fix -diff ./...
	go run honnef.co/go/tools/cmd/staticcheck@v0.8.2 ./...
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"

docs: .venv/has-docs lib
	"$(BIN)/sphinx-build" --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site

bench: .venv/has-bench lib
	"$(BIN)/python" -m benchmarks $(ARGS)

wheel:
	$(PYTHON) -m venv build/wheel-tools
	build/wheel-tools/bin/pip install -q 'auditwheel>=6.8' build patchelf setuptools 'ziglang==0.17.*'
	PATH="$(CURDIR)/build/wheel-tools/bin:$$PATH" .ci/wheels

lib:
	CGO_ENABLED=1 go build -buildvcs=false -trimpath -buildmode=c-shared -o $(LIBRARY) ./cshared

generate:
	go generate ./...
	$(PYTHON) cshared/generate.py

clean:
	rm -rf .venv build dist python/*.egg-info python/linevec/liblinevec.*

# An editable install with the extra that the target names.
.venv/has-%: pyproject.toml setup.py
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install -q --disable-pip-version-check -e '.[$*]'
	touch $@
