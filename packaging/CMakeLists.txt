add_subdirectory(static)

install(PROGRAMS set-up-service DESTINATION ${CMAKE_INSTALL_DATADIR}/pmu-exporter)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME pmu-exporter)
install(DIRECTORY ../deploy/prometheus ../deploy/grafana ../deploy/slurm
        DESTINATION ${CMAKE_INSTALL_DATADIR}/pmu-exporter USE_SOURCE_PERMISSIONS
        PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)

add_custom_target(events COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-events ${PROJECT_BINARY_DIR}/events
                  USES_TERMINAL VERBATIM)

add_custom_target(package
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-packages ${PROJECT_BINARY_DIR} ${PROJECT_VERSION}
          ${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_SYSROOT}
  USES_TERMINAL VERBATIM)
add_dependencies(package events pmu-exporter pmu-exporter-static)
