# Every target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
NATIVE := $(shell find fastvec/_native -name '*.[ch]')
CYTHON := $(wildcard fastvec/*.pyx fastvec/*.pxi)
C_WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Werror

.PHONY: demo test lint format clean

demo: .venv/.built
	$(BIN)/fastvec demo

test: .venv/.built .venv/.extras .venv/.test
	$(BIN)/pytest

lint: .venv/.built .venv/.extras .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint $(CYTHON)
	$(BIN)/lint-imports
	$(BIN)/clang-format --dry-run --Werror $(NATIVE) tests/native/*.c
	for source in $(filter %.c,$(NATIVE)); do \
	    $(CC) -std=c11 -O2 $(C_WARNINGS) -c $$source -o /dev/null || exit 1; \
	done

format: .venv/.lint
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(NATIVE) tests/native/*.c

clean:
	rm -rf .venv build dist *.egg-info fastvec/*.so

.venv/.created:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	touch $@

.venv/.built: .venv/.created pyproject.toml setup.py $(CYTHON) $(NATIVE)
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.extras: pyproject.toml | .venv/.built
	$(BIN)/pip install --quiet --editable '.[all]'
	touch $@

.venv/.test .venv/.lint: .venv/.%: .venv/.created pyproject.toml
	$(BIN)/pip install --quiet --group $*
	touch $@
