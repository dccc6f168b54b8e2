# The HTML report's sources become two arrays of bytes in html_page.c.
HTML = analyzer/format/html
HTML_CSS = $(HTML)/theme.css $(HTML)/page.css $(HTML)/charts.css $(HTML)/tables.css \
	$(HTML)/code.css
# They run as one script, in this order.
HTML_JS = \
	$(HTML)/packed.js \
	$(HTML)/dom.js \
	$(HTML)/numbers.js \
	$(HTML)/measures.js \
	$(HTML)/address.js \
	$(HTML)/tooltip.js \
	$(HTML)/heading.js \
	$(HTML)/search.js \
	$(HTML)/table.js \
	$(HTML)/flame_tree.js \
	$(HTML)/flame.js \
	$(HTML)/brush.js \
	$(HTML)/timeline.js \
	$(HTML)/histogram.js \
	$(HTML)/stacks.js \
	$(HTML)/activity.js \
	$(HTML)/tasks.js \
	$(HTML)/selection.js \
	$(HTML)/culprit.js \
	$(HTML)/call_sums.js \
	$(HTML)/finding_kinds.js \
	$(HTML)/report_toolbar.js \
	$(HTML)/report_totals.js \
	$(HTML)/report_findings.js \
	$(HTML)/report_time.js \
	$(HTML)/report_flame.js \
	$(HTML)/report_sites.js \
	$(HTML)/report_tasks.js \
	$(HTML)/report_code.js \
	$(HTML)/report.js \
	$(HTML)/diff.js \
	$(HTML)/main.js
HTML_TO_BYTES = od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@.tmp && mv $@.tmp $@

$(HTML)/page.inc: $(HTML)/head.html $(HTML_CSS) $(HTML)/body.html
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { cat $<; echo '<style>'; cat $(filter %.css,$^); \
		echo '</style>'; cat $(lastword $^); } | $(HTML_TO_BYTES)
$(HTML)/script.inc: $(HTML_JS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ | $(HTML_TO_BYTES)
$(HTML)_page.lo: $(HTML)/page.inc $(HTML)/script.inc

CLEANFILES += $(HTML)/page.inc $(HTML)/script.inc
EXTRA_DIST += $(HTML)/head.html $(HTML)/body.html $(HTML_CSS) $(HTML_JS) \
	$(HTML)/data.d.ts $(HTML)/tsconfig.json .eslintrc.json
