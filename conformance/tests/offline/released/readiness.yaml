apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: readiness
  labels: {suite: operator}
spec:
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    ready: {description: The type of the condition that must become True., optional: true, example: Ready}
    dependency: {description: An object in `cr` without which it cannot be ready., optional: true, example: secret/credentials}
  definitions:
  - &apply {apply: {file: "${cr}", relocate: true}}
  - &ready {expect: {status: {conditions: [{type: "${ready}", status: "True"}]}}}
  - &not-ready {expect: {status: {conditions: [{type: "${ready}", status: {$anyOf: ["False", Unknown]}}]}}}
  - &lose {delete: {object: "${dependency}"}}
  steps: [*apply]
  cases:
  - name: operator-becomes-ready
    description: The condition named in `ready` becomes True.
    steps: [*ready]

  - name: operator-follows-its-dependency
    description: The resource stops being ready when its dependency goes, and is ready again when it comes back.
    steps: [*ready, *lose, *not-ready, *apply, *ready]

  - name: operator-dates-the-loss-of-its-dependency
    description: The condition gets a new lastTransitionTime when the dependency goes.
    # Times have whole seconds, so one that stays is wrong only after some have passed.
    steps: [*ready, {sleep: 2s}, *lose, *not-ready, {expectHistory: {rules: [transitionTimes]}}]
