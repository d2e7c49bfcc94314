apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: backendtlspolicy-lacks-its-ca-on-one-edge
  labels: {suite: policies}
spec:
  description: One edge cannot find the CA of a BackendTLSPolicy, and both conditions on the hub say so.
  members: [edge-1, edge-2]
  requires: [backendtlspolicies.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: BackendTLSPolicy
        metadata: {name: rates}
        spec:
          targetRefs: [{group: "", kind: Service, name: rates}]
          validation:
            hostname: rates.example.com
            caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]
  - setStatus:
      cluster: edge-1
      object: backendtlspolicy/rates
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: backendtlspolicy/rates
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NoValidCACertificate}
          - {type: ResolvedRefs, status: "False", reason: InvalidCACertificateRef, message: configmap ca not found}
  - run: {args: [aggregate, backendtlspolicy, --members, "edge-*"]}
  - expect:
      object: backendtlspolicy/rates
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NoValidCACertificate, message: {$contains: edge-2}}
          - {type: ResolvedRefs, status: "False", reason: InvalidCACertificateRef, message: {$contains: configmap ca not found}}
