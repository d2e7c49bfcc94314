apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: readiness
  labels: {suite: operator}
spec:
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    ready: {description: A condition that must become True or a field and its value., optional: true, example: Ready}
    dependency: {description: An object in `cr` without which it cannot be ready., optional: true, example: secret/credentials}
  definitions:
  - &apply {apply: {file: "${cr}", relocate: true}}
  - &ready {expect: {fields: {$ready: "${ready}"}}}
  - &not-ready {expect: {fields: {$notReady: "${ready}"}}}
  - &lose {delete: {object: "${dependency}"}}
  - &lost
    expect: {object: "${dependency}", absent: true}
    orSkip: it needs a dependency that goes when it is deleted
  steps: [*apply]
  cases:
  - name: operator-becomes-ready
    description: The resource becomes ready, as `ready` describes it.
    steps: [*ready]

  - name: operator-follows-its-dependency
    description: The resource stops being ready when its dependency goes, and is ready again when it comes back.
    steps: [*ready, *lose, *lost, *not-ready, *apply, *ready]

  - name: operator-dates-the-loss-of-its-dependency
    description: The condition gets a new lastTransitionTime when the dependency goes.
    steps:
    - *ready
    - expect: {status: {conditions: [{lastTransitionTime: {$absent: false}}]}}
      orSkip: it needs status.conditions with a lastTransitionTime
    # Times have whole seconds, so one that stays is wrong only after some have passed.
    - sleep: 2s
    - *lose
    - *lost
    - *not-ready
    - expectHistory: {rules: [transitionTimes]}
