# Every target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
NATIVE := $(shell find fastvec/_native -name '*.[ch]')
CYTHON := $(wildcard fastvec/*.pyx fastvec/_bridges/*.pxi)
C_WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Werror
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED = cd build/sanitize && PYTHONPATH=$$PWD PYTHONMALLOC=malloc \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
    LD_PRELOAD="$(shell $(CC) -print-file-name=libasan.so) $(shell $(CXX) -print-file-name=libstdc++.so)" \
    ../../$(BIN)/python
PYTEST_FLAGS ?= --numprocesses auto --maxprocesses 4 --dist loadfile
PYTEST := $(BIN)/pytest $(PYTEST_FLAGS)
FUZZ_SECONDS ?= 600

.PHONY: demo test test-oldest quick lint docs format sanitize fuzz clean

demo: .venv/.built
	$(BIN)/fastvec demo

test: .venv/.extras .venv/.test
	$(PYTEST)

quick: .venv/.extras .venv/.test
	$(PYTEST) -m 'not slow'

test-oldest: build/oldest/.installed
	build/oldest/bin/pytest $(PYTEST_FLAGS)

lint: .venv/.extras .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint $(CYTHON)
	$(BIN)/lint-imports
	$(BIN)/clang-format --dry-run --Werror $(NATIVE) tests/native/*.c benchmarks/*.c
	echo $(filter %.c,$(NATIVE)) | xargs -n 1 -P 4 $(CC) -std=c11 -O2 $(C_WARNINGS) -c -o /dev/null

docs: .venv/.extras .venv/.docs
	$(BIN)/python -m mkdocs build --strict

# These two run on a copy of the tree that is built with AddressSanitizer and UBSan. They need GCC.
sanitize: build/sanitize/.built
	$(SANITIZED) -m pytest $(PYTEST_FLAGS) --ignore tests/native/test_other_builds.py  # which compiles its own kernels

fuzz: build/sanitize/.built
	$(SANITIZED) tests/formats/fuzzing.py $(FUZZ_SECONDS) $(FUZZ_TARGETS)

build/sanitize/.built: .venv/.extras .venv/.test $(shell find fastvec tests benchmarks -name '*.py') $(CYTHON) $(NATIVE)
	mkdir -p $(@D)
	tar -c --exclude='*.so' fastvec tests benchmarks docs setup.py pyproject.toml *.md | tar -xC $(@D)
	$(BIN)/pip install --quiet 'setuptools>=77' 'Cython>=3.1'
	cd $(@D) && CFLAGS="$(SANITIZERS) -fno-wrapv" LDFLAGS="$(SANITIZERS)" \
	    ../../$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

# Each "name>=version" in the [project] tables becomes a constraint "name==version".
build/oldest/.installed: pyproject.toml setup.py $(CYTHON) $(NATIVE)
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet 'pip>=25.1'
	sed -n '/^\[project\]/,/^\[dependency-groups\]/p' pyproject.toml | grep -oE '"[A-Za-z][^" ]*>=[^"]+' \
	    | sed -E 's/"//; s/(\[.*\])?>=/==/' > $(@D)/floors.txt
	$(@D)/bin/pip install --quiet --constraint $(@D)/floors.txt --editable '.[all]' --group test
	touch $@

format: .venv/.lint
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(NATIVE) tests/native/*.c benchmarks/*.c

clean:
	rm -rf .venv build dist *.egg-info fastvec/*.so

.venv/.created:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	touch $@

.venv/.built .venv/.extras: .venv/.created pyproject.toml setup.py $(CYTHON) $(NATIVE)

.venv/.built:
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.extras:
	$(BIN)/pip install --quiet --editable '.[all]'
	touch $@ .venv/.built

.venv/.test .venv/.lint .venv/.docs: .venv/.%: .venv/.created pyproject.toml
	$(BIN)/pip install --quiet --group $*
	touch $@
