# Written by symattn. `make` checks every theorem, and prints the axioms that they rest on.
# It needs Coq 8.16 with Interval and Coquelicot. On Debian 12:
#   apt-get install --no-install-recommends make coq libcoq-interval libcoq-coquelicot

COQC ?= coqc
COQDEP ?= coqdep
MAKEFLAGS += -j$(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
FOLDERS := -Q Symattn Symattn -Q parts Parts -Q claims Claims
SOURCES := $(wildcard Symattn/*.v parts/*.v claims/*.v scripts/*.v)
CLAIMS := $(sort $(basename $(notdir $(wildcard claims/*.v))))

.PHONY: all clean FORCE
.DELETE_ON_ERROR:

all: assumptions.txt $(SOURCES:.v=.vo)
	@cat assumptions.txt
	@echo "Coq accepts all $(words $(CLAIMS)) theorems."

%.vo: %.v
	$(COQC) -q -noglob -w none $(FOLDERS) $<

# Coq reads through its own libraries to answer, so it is asked once for all the theorems.
assumptions.txt: Assumptions.v Symattn/Kernel.vo $(CLAIMS:%=claims/%.vo)
	$(COQC) -q -noglob -w none $(FOLDERS) $< > $@

Assumptions.v: FORCE
	@{ for name in $(CLAIMS); do echo "Require Claims.$$name."; done; \
	  echo "Definition theorems :="; \
	  for name in $(CLAIMS); do echo "  let _ := Claims.$$name.claim in"; done; \
	  echo "  tt."; \
	  echo "Print Assumptions theorems."; } > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

.dependencies: $(SOURCES)
	@$(COQDEP) $(FOLDERS) $(SOURCES) > $@
include .dependencies

clean:
	rm -f */*.vo */*.vok */*.vos */.*.aux .*.cache .dependencies Assumptions.* assumptions.txt
