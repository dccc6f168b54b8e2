# Prints the return addresses above each call of operator new that containers() causes.
set backtrace past-main on
set breakpoint pending on
break containers
run
python
class NewBreakpoint(gdb.Breakpoint):
    def stop(self):
        addresses = []
        frame = gdb.newest_frame()
        while frame:
            if frame.type() == gdb.NORMAL_FRAME:
                addresses.append(hex(frame.pc()))
            frame = frame.older()
        print("stack", *addresses[1:])
        return False

# The provider comes first in the search, and may have been built without debug data.
address = int(gdb.parse_and_eval("(long)&_Znwm"))
assert "libustack" in gdb.solib_name(address)
NewBreakpoint("*%d" % address)
end
continue
