apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: clusterset-names-the-members
  labels: {suite: members}
spec:
  description: "`members --write` fills in a ClusterSet's status, and that then names the members of a merge."
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io, clustersets.multicluster.crd.antrea.io]
  steps:
  - apply:
      clusters: [hub]
      objects:
      - apiVersion: multicluster.crd.antrea.io/v1alpha2
        kind: ClusterSet
        metadata: {name: fleet}
        spec: {clusterID: hub, leaders: [{clusterID: hub}]}
  - run: {args: [members, --clusterset, "${namespace}/fleet", --members, "edge-*", --write]}
  - expect:
      object: clusterset/fleet
      status:
        totalClusters: 2
        readyClusters: 2
        observedGeneration: $generation
        conditions: [{type: Ready, status: "True"}]
        clusterStatuses:
        - {clusterID: edge-1, conditions: [{type: Ready, status: "True", reason: Connected}]}
        - {clusterID: edge-2, conditions: [{type: Ready, status: "True", reason: Connected}]}
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --clusterset, "${namespace}/fleet"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: {$contains: edge-2}}
