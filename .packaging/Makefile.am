pkgconfigdir = $(libdir)/pkgconfig
EXTRA_DIST += .packaging/build-deb .packaging/control .packaging/ustack.pc.in

if ANALYZER
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = .packaging/ustack.bash
endif

# Written at install time, so that it follows `make install prefix=...`.
install-data-local: install-pkgconfig
install-pkgconfig:
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)'
	sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]includedir@|$(includedir)|' -e 's|[@]VERSION@|$(VERSION)|' \
		$(top_srcdir)/.packaging/ustack.pc.in >'$(DESTDIR)$(pkgconfigdir)/ustack.pc'
	chmod 644 '$(DESTDIR)$(pkgconfigdir)/ustack.pc'

uninstall-local: uninstall-pkgconfig $(UNINSTALL_TARGETS)
uninstall-pkgconfig:
	rm -f '$(DESTDIR)$(pkgconfigdir)/ustack.pc'

# The folders that are ustack's own.
uninstall-hook:
	rmdir '$(DESTDIR)$(pkgincludedir)' '$(DESTDIR)$(docdir)' 2>/dev/null || true

# A build of its own, with Debian's folders and flags whatever this one was configured with.
deb: distdir
	+$(top_srcdir)/.packaging/build-deb '$(distdir)' '$(VERSION)'
	$(am__remove_distdir)
CLEANFILES += $(PACKAGE)_*.deb

PHONY += deb install-pkgconfig uninstall-pkgconfig
