apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gatewayclasses
  labels: {suite: controller}
spec:
  features: [Gateway]
  requires: [gatewayclasses.gateway.networking.k8s.io]
  parallel: true
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
  definitions:
  - &accepted {type: Accepted, status: "True"}
  cases:
  - name: gatewayclass-is-accepted
    description: The class is accepted at its present generation.
    rule: "GW-13: the summary conditions are always present"
    steps:
    - expect:
        object: "gatewayclass/${gatewayClass}"
        status: {conditions: [{<<: *accepted, observedGeneration: $generation}]}

  - name: gatewayclass-follows-an-edit
    description: A new class with the same controllerName gets a verdict, which follows an edit.
    rule: "GW-11: each condition has the generation that it was computed for"
    counterparts: [gatewayclass-observed-generation-bump]
    steps:
    - apply:
        objects:
        - apiVersion: gateway.networking.k8s.io/v1
          kind: GatewayClass
          metadata: {name: "${namespace}"}
          spec:
            controllerName: {$field: {object: "gatewayclass/${gatewayClass}", path: spec.controllerName}}
      orSkip: it needs the class, and the right to create another
    - expect: {status: {conditions: [{type: Accepted, observedGeneration: 1}]}}
    - patch: {merge: {spec: {description: edited}}}
    - expect: {status: {$current: true, conditions: [{type: Accepted, observedGeneration: 2}]}}

  - name: gatewayclass-passes-check
    description: The class's status breaks no rule of `check`.
    rule: "every rule of `kubectl statusagg check`"
    steps:
    - expect: {object: "gatewayclass/${gatewayClass}", status: {$current: true}}
    # The condition SupportedVersion is experimental.
    - check: {object: "gatewayclass/${gatewayClass}", ignore: [GW-26]}
