apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: "SCENARIO_NAME"
  labels: {suite: operator}
spec:
  description: The custom resource becomes ready, and stays so when it is annotated.
  variables:
    cr: {description: It is a file whose last object is your custom resource.}
    ready: {description: A condition or a field and its value that say that it is ready., default: Ready}
  steps:
  # The objects go to a namespace that is the scenario's own.
  - apply: {file: "${cr}", relocate: true}

  # With no `object`, a step is about the one that was applied last.
  - expect: {fields: {$ready: "${ready}"}}

  # Name only what matters:
  # - expect: {status: {conditions: [{type: Degraded, status: "False"}]}}

  # You can also expect, patch and delete what your operator creates, by name or by label:
  # - expect: {object: deployments, selector: app=mine, spec: {replicas: 1}}

  - name: annotate
    patch:
      merge: {metadata: {annotations: {example.com/touched: "true"}}}

  # Every version of the object from that step on must match.
  - expect:
      since: annotate
      for: 2s
      fields: {$ready: "${ready}"}
