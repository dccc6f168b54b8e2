# The script behind ustack_add_heap_check(): records PROGRAM, and checks the trace against the
# baseline, or with WRITES_BASELINE writes that.
cmake_policy(VERSION 3.16...3.25)
include("${SETTINGS}")

# An earlier run's verdict must not stand in for one that this run never reached.
file(REMOVE_RECURSE "${OUTPUT}.trace" "${OUTPUT}.xml" "${OUTPUT}.md")
if(NOT WRITES_BASELINE AND NOT EXISTS "${BASELINE}")
  message(FATAL_ERROR "There is no ${BASELINE}. Build the target ${TARGET}.heap-baseline.")
endif()

execute_process(
  COMMAND "${USTACK}" record -o "${OUTPUT}.trace" ${RECORD_OPTIONS} -- "${PROGRAM}" ${ARGS}
  WORKING_DIRECTORY "${WORKING_DIRECTORY}" RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${TARGET} failed with status ${status}, so its heap was not judged.")
endif()

if(WRITES_BASELINE)
  set(action baseline -o "${BASELINE}")
else()
  set(action check --baseline "${BASELINE}" --junit "${OUTPUT}.xml" --markdown "${OUTPUT}.md"
    ${CHECK_OPTIONS})
endif()
execute_process(COMMAND "${USTACK}" ${action} ${OPTIONS} "${OUTPUT}.trace"
  WORKING_DIRECTORY "${WORKING_DIRECTORY}" RESULT_VARIABLE status)
if(status EQUAL 1)
  message(FATAL_ERROR "If that is meant, build the target ${TARGET}.heap-baseline.")
elseif(NOT status EQUAL 0)
  message(FATAL_ERROR "ustack exited with status ${status}.")
endif()
