# Include this file, and extend .redquake in a job:
#
#   load-test:
#     extends: .redquake
#     services: [redis:8]
#     variables:
#       REDQUAKE_SCENARIO: load/checkout.yaml
#       REDQUAKE_TARGET: redis://redis:6379
.redquake:
  image:
    # Built from ci/Dockerfile and pushed to the project's own registry.
    name: $CI_REGISTRY_IMAGE/redquake:latest
    entrypoint: [""]
  variables:
    REDQUAKE_SCENARIO: tour
    # Empty for the scenario's own.
    REDQUAKE_TARGET: ""
  script:
    - redquake run "$REDQUAKE_SCENARIO" ${REDQUAKE_TARGET:+"--target=$REDQUAKE_TARGET"} --out redquake-run
  artifacts:
    when: always
    paths: [redquake-run/]
    reports:
      junit: redquake-run/junit.xml
