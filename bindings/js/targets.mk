# The Makefile's targets for WebAssembly and the npm package.

JS := bindings/js
EMSCRIPTEN := $(CURDIR)/build/emscripten
WASM_FLAGS := --toolchain $(CURDIR)/native/cmake/wasm.cmake
JS_TARGETS := emscripten build-wasm test-wasm build-js test-js optimised-js package-js \
	test-package-js bench-js

.PHONY: $(JS_TARGETS)
$(JS_TARGETS): export PATH := $(PATH):$(EMSCRIPTEN)/bin

emscripten: venv
	@command -v emcc >/dev/null || { echo "Installing Emscripten in $(EMSCRIPTEN)"; \
		micromamba create --quiet --yes --prefix $(EMSCRIPTEN) --override-channels \
			--channel conda-forge emscripten=4.0.9 >/dev/null; } || \
		{ echo "Emscripten is needed. Put emcc on the PATH, or install micromamba."; exit 1; }

%/node_modules: %/package-lock.json
	@cd $* && npm ci --silent --ignore-scripts && touch node_modules

# One unoptimised build serves the C tests and the package's tests.
build-wasm: emscripten
	$(call compile,$(JS),build/wasm,$(WASM_FLAGS) -DCMAKE_BUILD_TYPE=None)

test-wasm: build-wasm ## Run the C tests as WebAssembly, in Node
	$(CTEST) --test-dir build/wasm/native --output-on-failure --no-tests=error --parallel $(JOBS)

build-js: build-wasm $(JS)/node_modules
	@node $(JS)/tools/build.js build/wasm

test-js: build-js ## Lint the npm package, and test it in Node and in Chromium
	cd $(JS) && npm run --silent lint && npm test --silent

optimised-js: emscripten $(JS)/node_modules
	$(call compile,$(JS),build/wasm-release,$(WASM_FLAGS) -DRAWOPS_TESTS=OFF)
	@node $(JS)/tools/build.js build/wasm-release

package-js: optimised-js ## Make the npm package in dist/
	@mkdir -p dist && cd $(JS) && npm pack --silent --pack-destination $(CURDIR)/dist

test-package-js: optimised-js ## Run the npm package's tests on the optimised build
	cd $(JS) && npm test --silent

bench-js: build optimised-js $(JS)/bench/node_modules ## Time the npm package beside TensorFlow.js
	@$(PYTHON) $(JS)/bench/export_models.py build/bench-js
	@node $(JS)/bench/run.js build/bench-js
