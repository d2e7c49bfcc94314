apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: overlays
  labels: {suite: releases}
spec:
  description: Each edge is held to its own overlay, which changes the registry, the hostnames and the replicas.
  members: [edge-1, edge-2]
  providers: [local]
  requires: [httproutes.gateway.networking.k8s.io]
  definitions:
  - &threeAvailable
    observedGeneration: $generation
    replicas: 3
    updatedReplicas: 3
    readyReplicas: 3
    availableReplicas: 3
    conditions: [{type: Available, status: "True"}]
  - &oneAvailable {<<: *threeAvailable, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
  - &newTag
    cluster: edge-2
    object: deployment/shop
    merge: {spec: {template: {spec: {containers: [{name: app, image: "us.example.com/shop:2"}]}}}}
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/shop/base/shop.yaml}
  - patch: {cluster: edge-1, merge: {spec: {hostnames: [eu.shop.example.com]}}}
  - patch: {cluster: edge-2, merge: {spec: {hostnames: [us.shop.example.com]}}}
  - setStatus:
      clusters: [edge-1, edge-2]
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - patch:
      cluster: edge-1
      object: deployment/shop
      merge: {spec: {replicas: 3, template: {spec: {containers: [{name: app, image: "eu.example.com/shop:2"}]}}}}
  - patch:
      cluster: edge-2
      object: deployment/shop
      merge: {spec: {replicas: 1, template: {spec: {containers: [{name: app, image: "us.example.com/shop:1"}]}}}}
  - setStatus: {cluster: edge-1, object: deployment/shop, status: *threeAvailable}
  - setStatus: {cluster: edge-2, object: deployment/shop, status: *oneAvailable}
  cases:
  - name: overlays-hold-the-gate-while-an-edge-runs-the-old-tag
    steps:
    - name: the hub has the base, as kustomize builds it
      patch: {object: deployment/shop, json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "shop:2"}]}
    - run:
        args: &wait [wait, -k, ../objects/shop/base, --member-manifests, ../objects/shop/overlays, --members, "edge-*", --timeout, "0"]
        exitCode: 1
        stderr:
          $contains:
          - "deployment.apps/shop on edge-2: OutOfSync"
          - (expected us.example.com/shop:2, found us.example.com/shop:1)
          $not: {$anyOf: [{$contains: edge-1}, {$contains: httproute}]}
    - patch: *newTag
    - setStatus: {cluster: edge-2, object: deployment/shop, status: *oneAvailable}
    - run: {args: *wait}
    - name: what kubectl rollout restart does
      patch:
        cluster: edge-2
        object: deployment/shop
        merge: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"}}}}}
    - setStatus: {cluster: edge-2, object: deployment/shop, status: *oneAvailable}
    - run: {args: *wait}

  - name: overlays-reach-the-hubs-status
    steps:
    - patch: *newTag
    - setStatus: {cluster: edge-2, object: deployment/shop, status: *oneAvailable}
    - run: {args: [aggregate, -k, ../objects/shop/base, --member-manifests, ../objects/shop/overlays, --members, "edge-*"]}
    - expect:
        object: deployment/shop
        status: {availableReplicas: 4, conditions: [{type: Available, status: "True", message: 2/2 clusters}]}
    - expect:
        object: httproute/shop
        status: {parents: [{conditions: [{type: Accepted, status: "True", message: 2/2 clusters}]}]}

  - name: show-says-which-version-runs-where
    steps:
    - run:
        args: [get, deployment, -k, ../objects/shop/base, --member-manifests, ../objects/shop/overlays, --no-hub, --members, "edge-*", --show, "{..image}"]
        stdout: |-
          NAME   VERDICT   edge-1                  edge-2
          shop   Unknown   eu.example.com/shop:2   us.example.com/shop:1 (OutOfSync)
