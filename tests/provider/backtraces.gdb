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

provider = next(file for file in gdb.objfiles() if "libustack" in file.filename)
NewBreakpoint("*%d" % int(provider.lookup_global_symbol("_Znwm").value().address))
end
continue
