# The Makefile's targets for the ports. WebAssembly's are with the npm package.

.PHONY: test-ports test-arm test-musl test-windows build-macos

test-ports: test-arm test-musl test-windows test-wasm build-macos ## Check every port; BUILD_TYPE=None is quicker

test-arm: VARIANT := --toolchain $(CURDIR)/native/cmake/aarch64.cmake
test-musl: VARIANT := --toolchain $(CURDIR)/native/cmake/musl.cmake
test-windows: VARIANT := --toolchain $(CURDIR)/native/cmake/windows.cmake
test-arm: ## Run the C tests on 64-bit Arm, under qemu
test-musl: ## Run the C tests on musl
test-windows: build/wine/system.reg ## Run the C tests for Windows, under wine

# Wine gets a Windows of its own, with nothing to download and no menu entries.
test-windows: export WINEPREFIX := $(CURDIR)/build/wine
test-windows: export WINEDLLOVERRIDES := mscoree,mshtml,winemenubuilder.exe=
test-windows: export WINEDEBUG := -all
test-windows: export LC_ALL := C.UTF-8
build/wine/system.reg:
	@mkdir -p build && wineboot --init >build/wine.log 2>&1 && wineserver --wait || { cat build/wine.log; exit 1; }

ZIG := $(or $(shell command -v zig),$(CURDIR)/build/zig/bin/zig)
$(CURDIR)/build/zig/bin/zig:
	micromamba create --quiet --yes --prefix $(CURDIR)/build/zig --override-channels --channel conda-forge zig=0.15

build-macos: export ZIG_GLOBAL_CACHE_DIR := $(CURDIR)/build/zig-cache
build-macos: export ZIG_LOCAL_CACHE_DIR := $(CURDIR)/build/zig-cache
build-macos: venv $(ZIG) ## Compile and link the C and its tests for macOS on Arm, with zig
	$(call compile,native,build/macos,-DZIG=$(ZIG) --toolchain $(CURDIR)/native/cmake/macos.cmake \
		-DCMAKE_C_COMPILER_LAUNCHER=)
