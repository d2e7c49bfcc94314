apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: reconciling
  labels: {suite: operator}
spec:
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    edit:
      description: A merge patch that changes the spec. By default only an annotation changes.
      default: '{"metadata": {"annotations": {"statusagg.io/edited": "true"}}}'
    settle: {description: How long to watch after a change., default: 3s}
    observedGeneration: {description: Demands an observedGeneration., optional: true, example: required}
    reflects: {description: A status field and the spec field that it follows., optional: true, example: status.size=spec.size}
    ready: {description: The condition that is not True while work goes on., default: Ready}
    restart: {description: A shell command that restarts the operator., optional: true, example: hack/restart.sh}
  definitions:
  - &current {expect: {status: {$current: true}}}
  - &edit
    patch:
      merge: ${edit}
  steps:
  - apply: {file: "${cr}", relocate: true}
  cases:
  - name: operator-survives-conflicts
    description: Status gets written although other writers change the object at the same time.
    steps:
    - patch: {merge: {metadata: {annotations: {statusagg.io/write: "1"}}}}
    - patch: {merge: {metadata: {annotations: {statusagg.io/write: "2"}}}}
    - *current
    - patch: {merge: {metadata: {annotations: {statusagg.io/write: "3"}}}}
    - *edit
    - patch: {merge: {metadata: {annotations: {statusagg.io/write: "4"}}}}
    - patch: {merge: {metadata: {annotations: {statusagg.io/write: "5"}}}}
    - *current

  - name: operator-rests-when-idle
    description: Once there is nothing to do, the operator stops writing to the object.
    steps:
    - *current
    - expectQuiet: {for: "${settle}"}

  - name: operator-sets-observed-generation
    description: The status, or a condition in it, says which generation it is about.
    steps:
    - expect: {status: {$current: "${observedGeneration}"}}
    - *edit
    - expect: {status: {$current: "${observedGeneration}"}}

  - name: operator-stamps-only-finished-work
    description: The status claims a generation only once the field in `reflects` shows the work on it.
    steps:
    - expectHistory: &reflects {reflects: "${reflects}", ready: "${ready}"}
    - patch:
        merge: ${edit}
        raisesGeneration: true
      orSkip: it needs --set edit=PATCH, with a patch that changes the spec's field in `reflects`
    - *current
    - expectHistory: *reflects

  - name: operator-survives-a-restart
    description: No field or condition of the status is lost when the operator restarts.
    serial: true
    steps:
    - *current
    - expectQuiet: {for: 1s}
    - name: restart
      script:
        keepRunning: true
        command: |
          ${restart}
    - expectHistory: {since: restart, rules: [nothingLost], for: "${settle}"}
    # The answer to an edit shows that the new process has looked at the object.
    - *edit
    - *current
    - expectHistory: {since: restart, rules: [nothingLost, conditionsStay]}
