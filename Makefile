# Each target sets up what it needs in .venv. `make help` lists them.

SYSTEM_PYTHON ?= python3
PYTHON := .venv/bin/python
CMAKE := $(or $(shell command -v cmake),$(CURDIR)/.venv/bin/cmake)
CTEST := $(dir $(CMAKE))ctest
JOBS := $(shell getconf _NPROCESSORS_ONLN)
BUILD := build/dev
BUILD_TYPE := Release
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
MOST_LIBRARY_BYTES := 5000000
MOST_CORE_BYTES := 3000000
LEAST_COVERAGE := 95

# The oldest versions are the floors in pyproject.toml, which sets no ceiling.
floor = $(lastword $(shell sed -n 's/.*$1>=\([0-9.]*\).*/\1/p' pyproject.toml))
OLDEST_PYTHON = $(call floor,requires-python = ")
OLDEST_PACKAGES = numpy==$(call floor,numpy) cffi==$(call floor,cffi)
NEWEST_PYTHON := 3.15

C_FILES = $(shell find native rawops/_binding examples benchmarks tests/embed -name '*.[ch]' -o -name '*.inc' 2>/dev/null)
CMAKE_FLAGS := -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) -DRAWOPS_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
	$(if $(shell command -v ninja),-G Ninja) \
	$(if $(shell command -v ccache),-DCMAKE_C_COMPILER_LAUNCHER=ccache)

export PYTHONPATH := $(CURDIR):$(CURDIR)/bindings/keras
MAKEFLAGS += --no-print-directory

# $(call compile,SOURCE,FOLDER,FLAGS) configures FOLDER once, builds, and prints only problems.
define compile
	@test -f $2/cmake_install.cmake || { echo "Building in $2"; \
		$(CMAKE) -S $1 -B $2 $(CMAKE_FLAGS) $3 >/dev/null; }
	@$(CMAKE) --build $2 --parallel $(JOBS) >$2/log 2>&1; status=$$?; \
		if [ $$status != 0 ] || grep -q 'warning:' $2/log; then grep -v '^\[' $2/log; fi; exit $$status
endef

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: help venv build link generate dist clean demo bench bench-sweep scaling bench-ray test \
	test-slow test-peers test-keras test-ray test-asan test-tsan test-clang test-embed test-wheel \
	packages package-wheel package-c test-packages test-release coverage build-fuzz fuzz test-fuzz format lint lint-python lint-c size

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# ---- Set-up and building ----

venv:
	@sh tools/setup.sh venv $(SYSTEM_PYTHON)

needs-%: venv
	@sh tools/setup.sh install $*

build: needs-build ## Build the library and the extension into the tree
	$(call compile,.,$(BUILD),-DPython_EXECUTABLE=$(CURDIR)/$(PYTHON))
	@$(CMAKE) --install $(BUILD) --component python --prefix . >/dev/null

link: build
	@sh tools/setup.sh link

generate: build ## Write the op functions, the generated pages and the list of exported symbols
	$(PYTHON) tools/generate.py
	$(PYTHON) tools/symbols.py

clean: ## Remove what was built, but not .venv
	rm -rf build dist rawops/*.so rawops/*.so.* rawops/include

# ---- Packages ----

packages: package-wheel package-c package-ruby package-js ## Make every package, in dist/
	@ls dist

dist: needs-dist ## Make the sdist, and from it a wheel for this machine, in dist/
	@rm -f dist/*.whl && mkdir -p build
	@env -u PYTHONPATH $(PYTHON) -I -m build . >build/dist.log 2>&1 || { cat build/dist.log; exit 1; }
	@ls dist

package-wheel: dist ## The same, with the wheel tagged manylinux
	@rm -rf build/plain && mkdir build/plain && mv dist/*.whl build/plain
	@$(PYTHON) -m auditwheel repair --patcher none --wheel-dir dist build/plain/*.whl \
		>build/dist.log 2>&1 || { cat build/dist.log; exit 1; }

package-c: ARCHIVE = rawops-$(VERSION)-$(shell uname -sm | tr 'A-Z ' a-z-)
package-c: venv ## Make an archive of the C libraries and headers, in dist/
	$(call compile,native,build/archive,-DRAWOPS_TESTS=OFF -DCMAKE_INSTALL_LIBDIR=lib)
	@rm -rf build/$(ARCHIVE) && mkdir -p dist
	@$(CMAKE) --install build/archive --strip --prefix build/$(ARCHIVE) >/dev/null
	@tar -C build --owner=0 --group=0 -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)

# ---- Running ----

demo: link ## Show the API and train word vectors; TEXT=path names your own text
	@$(PYTHON) examples/demo.py $(if $(TEXT),"$(TEXT)")

bench: link needs-peers ## Time us beside the peers; ROWS=pattern picks rows
	@$(PYTHON) -m benchmarks $(if $(ROWS),--rows '$(ROWS)')

bench-sweep: link needs-peers ## Look for slow sizes, shapes and dtypes; ROWS=pattern picks cases
	@$(PYTHON) -m benchmarks --sweep $(if $(ROWS),--rows '$(ROWS)')

scaling: link ## Check that ten times the size costs about ten times
	@$(PYTHON) -m benchmarks.scaling

bench-ray: link needs-ray ## Time sharded tables beside a plain Ray actor
	@sh tools/isolated.sh $(PYTHON) -m benchmarks.sharding

# ---- Tests ----

test: link needs-test ## Run the C and Python tests
	$(CTEST) --test-dir $(BUILD)/native --output-on-failure --no-tests=error
	$(PYTHON) -m pytest -q -n auto

test-slow: link needs-test ## Run the Python tests that `make test` leaves out
	$(PYTHON) -m pytest -q -n auto -m slow

test-peers: link needs-test needs-peers ## Compare with TensorFlow and PyTorch
	$(PYTHON) -m pytest -q tests/peers

test-keras: build ## Test the Keras backend, in an environment without TensorFlow
	sh tools/test_keras.sh $(PYTHON)

test-ray: link needs-test needs-ray ## Test sharded tables on Ray, in a network of their own
	sh tools/isolated.sh $(PYTHON) -m pytest -q tests/cluster

test-release: build needs-test ## Run the first release's examples and open its files, from git's history
	$(PYTHON) -m pytest -q tests/release

test-asan: VARIANT := -DCMAKE_BUILD_TYPE=Debug -DRAWOPS_SANITIZE=address,undefined
test-tsan: VARIANT := -DCMAKE_BUILD_TYPE=Debug -DRAWOPS_SANITIZE=thread
test-clang: VARIANT := -DCMAKE_C_COMPILER=clang
test-asan: ## Run the C tests under AddressSanitizer and UBSan
test-tsan: ## Run the C tests under ThreadSanitizer
test-clang: ## Run the C tests, built by clang
test-asan test-tsan test-clang test-arm test-musl test-windows: test-%: venv
	$(call compile,native,build/$*,$(VARIANT))
	$(CTEST) --test-dir build/$* --output-on-failure --no-tests=error --parallel $(JOBS)
	@sed -n '/^skipped without/p' build/$*/Testing/Temporary/LastTest.log | sort -u

test-embed: build ## Install the C library, and run the examples in C, C++, Ruby and LuaJIT on it
	bash tools/test_embed.sh $(PYTHON) $(CMAKE) $(CMAKE_FLAGS)

# These test C code that is the same under every Python, or the benchmarks.
test-wheel: LEFT_OUT := benchmarks bundle_faults cases file_faults gradient_rules growth \
	instruction_sets kernels keyed_in_a_store lack_of_memory modes_agree numerics optimised_graphs \
	recommender_example
test-wheel: TESTS = -n auto $(addprefix --ignore ,$(wildcard $(LEFT_OUT:%=tests/*/test_%.py)))
test-wheel: package-wheel ## Test the installed wheel on the oldest and newest Python and NumPy, and the git URL
	sh tools/test_wheel.sh $(OLDEST_PYTHON) dist/*.whl '$(OLDEST_PACKAGES)' $(TESTS)
	sh tools/test_wheel.sh $(NEWEST_PYTHON) dist/*.whl '' $(TESTS)
	sh tools/test_wheel.sh $(OLDEST_PYTHON) "git+file://$(CURDIR)" '' tests/project/test_commands.py

# `make test-js` installs the npm package in the same way.
test-packages: build needs-test package-wheel package-c package-ruby ## Install each package, and train a model with it
	$(PYTHON) -m pytest -q tests/packages

coverage: needs-build needs-test needs-coverage ## Check that the tests run 95% of the C and of the Python
	$(call compile,.,build/coverage,-DPython_EXECUTABLE=$(CURDIR)/$(PYTHON) \
		-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS='--coverage -fprofile-update=atomic')
	@sh tools/coverage.sh $(PYTHON) $(CMAKE) build/coverage $(LEAST_COVERAGE)

build-fuzz: SANITIZE := address,undefined
build-fuzz: venv
	$(call compile,native,build/fuzz,-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER=clang \
		-DRAWOPS_TESTS=OFF -DRAWOPS_FUZZ=ON -DRAWOPS_SANITIZE=$(SANITIZE))

fuzz: SECONDS := 15
fuzz: build-fuzz ## Fuzz under ASan and UBSan, with clang; SECONDS=600 for each, TARGETS=ops for one
	@sh tools/fuzz.sh build/fuzz $(SECONDS) $(TARGETS)

test-fuzz: build-fuzz ## Give each fuzz target the same seeded inputs on every run
	@sh tools/fuzz.sh build/fuzz seeded $(TARGETS)
	@RAWOPS_ISA=baseline SEED=2 sh tools/fuzz.sh build/fuzz seeded ops

# ---- Checks ----

format: needs-lint ## Format the C and the Python
	@clang-format -i $(C_FILES)
	$(PYTHON) -m ruff check -q --fix-only .
	$(PYTHON) -m ruff format -q .

lint: lint-python lint-c size ## Run every static check

# Public modules may import what they do not use, and ruff's pattern for them also fits these.
lint-python: PRIVATE = $(shell find highlevel/[a-z]* -name '_[a-z]*.py')
lint-python: build needs-lint needs-test
	$(PYTHON) -m ruff check .
	@$(PYTHON) -m ruff check --isolated --select F401 $(PRIVATE)
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	$(PYTHON) tools/generate.py --check
	$(PYTHON) tools/symbols.py --check

# A user's newer compiler may warn of more, so warnings fail here and not in `make build`.
# A build that warned is removed, or the next one would have nothing to say.
lint-c: venv
	@clang-format --dry-run --Werror $(C_FILES)
	$(call compile,native,build/lint)
	@if grep -q 'warning:' build/lint/log; then rm -r build/lint; exit 1; fi
	@find native/src native/tf_abi -name '*.c' | grep -Ev '/os/(windows|wasm)/' | \
		xargs -P $(JOBS) -n 4 clang-tidy --quiet -p build/lint \
		>build/tidy.log 2>&1 || { grep -v 'generated\.$$' build/tidy.log; exit 1; }

# $(call weigh,LIBRARY,WHAT,MOST_BYTES)
define weigh
	@strip -o build/stripped.so $1
	@bytes=$$(wc -c <build/stripped.so); \
		echo "With $2, the stripped library has $$bytes bytes, of $3 allowed"; test $$bytes -le $3
endef

size: build ## Check that the stripped library is within 5 MB, and with only the core ops 3 MB
	@$(CMAKE) --build $(BUILD) --target rawops_core >$(BUILD)/log 2>&1 || { cat $(BUILD)/log; exit 1; }
	$(call weigh,rawops/librawops.so.0,all ops,$(MOST_LIBRARY_BYTES))
	$(call weigh,$(BUILD)/native/librawops_core.so,the core ops,$(MOST_CORE_BYTES))

include native/ports.mk bindings/ruby/targets.mk bindings/js/targets.mk
