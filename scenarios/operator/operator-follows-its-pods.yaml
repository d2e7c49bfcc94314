apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: operator-follows-its-pods
  labels: {suite: operator}
spec:
  description: The resource stops being ready when the pods that it owns crash, and is ready again when they recover.
  workloads: true
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    ready: {description: A condition that must become True or a field and its value., optional: true, example: Ready}
  steps:
  - apply: {file: "${cr}", relocate: true}
  - expect: {fields: {$ready: "${ready}"}}
  - simulate: {pods: crash}
    orSkip: it needs a resource that owns pods, by their ownerReferences
  - name: after its pods crashed
    expect: {fields: {$notReady: "${ready}"}}
    level: should
  - simulate: {pods: recover}
  - name: after its pods recovered
    expect: {fields: {$ready: "${ready}"}}
    level: should
