apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: whole-app
  labels: {suite: releases}
spec:
  description: One gate covers an app's kinds with a status and those with none.
  members: [edge-1, edge-2]
  providers: [local]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/app.yaml}
  - setStatus:
      clusters: [edge-1, edge-2]
      status:
        observedGeneration: $generation
        replicas: 2
        updatedReplicas: 2
        readyReplicas: 2
        availableReplicas: 2
        conditions: [{type: Available, status: "True"}]
  cases:
  - name: app-passes-until-a-configmap-is-old
    steps:
    - run:
        args: &wait [wait, -f, ../objects/app.yaml, --members, "edge-*", --timeout, "0"]
        stdout: {$contains: [serviceaccount/shop condition met, secret/shop condition met]}
        stderr: ""
    - patch: {cluster: edge-2, object: configmap/shop, merge: {data: {currency: DEM}}}
    - run:
        args: *wait
        exitCode: 1
        stderr:
          $contains: "configmap/shop on edge-2: OutOfSync: data.currency differs from the hub"
          $not: {$anyOf: [{$contains: edge-1}, {$contains: DEM}]}

  - name: app-with-no-hub-notices-a-key-that-was-taken-out
    steps:
    - run: {args: &noHub [wait, -f, ../objects/app.yaml, --no-hub, --members, "edge-*", --timeout, "0"]}
    - patch: {cluster: edge-1, object: configmap/shop, merge: {data: {legacy: "on"}}}
    - run:
        args: *noHub
        exitCode: 1
        stderr: {$contains: "configmap/shop on edge-1: OutOfSync: data.legacy differs from the file"}

  - name: a-secret-is-compared-and-never-shown
    steps:
    - patch: {cluster: edge-1, object: secret/shop, merge: {stringData: {password: second-sesame}}}
    - delete: {cluster: edge-2, object: secret/shop}
    - run:
        args: [get, secret/shop, --members, "edge-*", --show, .data, --no-headers]
        stdout: {$matches: '^shop +Unknown +<none> \(OutOfSync\) +Missing$'}

  - name: all-kinds-adds-what-the-default-selection-leaves-out
    steps:
    - run:
        args: [get, --members, "edge-*"]
        stderr: {$matches: 'leaves out daemonsets, deployments, statefulsets, .* add --all-kinds'}
    - run:
        args: [get, --all-kinds, --members, "edge-*", -o, name]
        stdout: "service/shop\ndeployment.apps/shop"
