PYTHON := .venv/bin/python
BUILD := build/dev
C_FILES = $(shell find native examples benchmarks -name '*.[ch]' -o -name '*.inc' 2>/dev/null)
CMAKE_FLAGS := -DCMAKE_BUILD_TYPE=Release -DRAWOPS_TESTS=ON -DRAWOPS_WERROR=ON \
	-DCMAKE_EXPORT_COMPILE_COMMANDS=ON $(if $(shell command -v ninja),-G Ninja) \
	$(if $(shell command -v ccache),-DCMAKE_C_COMPILER_LAUNCHER=ccache)

export PYTHONPATH := $(CURDIR)

.PHONY: build generate test format lint

build:
	@test -f $(BUILD)/CMakeCache.txt || \
		cmake -S . -B $(BUILD) $(CMAKE_FLAGS) -DPython_EXECUTABLE=$(CURDIR)/$(PYTHON) >/dev/null
	@cmake --build $(BUILD) --parallel >$(BUILD)/log || { grep -v '^\[' $(BUILD)/log; exit 1; }
	@cmake --install $(BUILD) --component python --prefix . >/dev/null

generate: build
	$(PYTHON) tools/generate.py

test: build
	ctest --test-dir $(BUILD)/native --output-on-failure
	$(PYTHON) -m pytest -q

format:
	@clang-format -i $(C_FILES)
	$(PYTHON) -m ruff check -q --fix-only .
	$(PYTHON) -m ruff format -q .

lint: build
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	@clang-format --dry-run --Werror $(C_FILES)
