apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policies
  labels: {suite: controller}
spec:
  features: [HTTPRoute, BackendTLSPolicy]
  rule: "BackendTLSPolicyValidation.caCertificateRefs: with no valid reference a policy is neither resolved nor accepted"
  requires: [backendtlspolicies.gateway.networking.k8s.io]
  settle: ${settle}
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    settle: {default: 10s}
    port: {default: 80}
  definitions:
  - &accepted {type: Accepted, status: "True"}
  - &resolved {type: ResolvedRefs, status: "True"}
  - &rejected {type: Accepted, status: "False"}
  - &unresolved {type: ResolvedRefs, status: "False"}
  - &policy {apiVersion: gateway.networking.k8s.io/v1, kind: BackendTLSPolicy, metadata: {name: rates}}
  - &target {targetRefs: [{group: "", kind: Service, name: rates}]}
  - &hostname {hostname: rates.example.com}
  - &no-ca {<<: *rejected, reason: NoValidCACertificate}
  steps:
  - apply: {file: objects/certificates.yaml}
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply: {file: ../objects/httproute.yaml}
  cases:
  - name: backendtlspolicy-follows-its-ca
    description: A policy is accepted while its ConfigMap has a CA, and rejected once it has none.
    counterparts: [backendtlspolicy]
    steps:
    - apply:
        objects:
        - <<: *policy
          spec: {<<: *target, validation: {<<: *hostname, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}
    - expect:
        status: {ancestors: [{ancestorRef: {name: public}, conditions: [{<<: *accepted, reason: Accepted}, *resolved]}]}
    - patch: {object: configmap/ca, merge: {data: {ca.crt: null}}}
    - expect:
        status: {ancestors: [{ancestorRef: {name: public}, conditions: [*no-ca, {<<: *unresolved, reason: InvalidCACertificateRef}]}]}

  - name: backendtlspolicy-reports-a-missing-ca
    description: A policy whose ConfigMap does not exist is rejected.
    counterparts: [backendtlspolicy-invalid-ca-certificate-ref]
    steps:
    - apply:
        objects:
        - <<: *policy
          spec: {<<: *target, validation: {<<: *hostname, caCertificateRefs: [{group: "", kind: ConfigMap, name: nowhere}]}}
    - expect:
        status: {ancestors: [{ancestorRef: {name: public}, conditions: [*no-ca, {<<: *unresolved, reason: InvalidCACertificateRef}]}]}

  - name: backendtlspolicy-reports-an-unknown-ca-kind
    description: A policy whose CA is of an unknown kind is rejected.
    counterparts: [backendtlspolicy-invalid-kind]
    steps:
    - apply:
        objects:
        - <<: *policy
          spec: {<<: *target, validation: {<<: *hostname, caCertificateRefs: [{group: "", kind: Vault, name: ca}]}}
    - expect:
        status: {ancestors: [{ancestorRef: {name: public}, conditions: [*no-ca, {<<: *unresolved, reason: InvalidKind}]}]}

  - name: backendtlspolicy-loses-to-an-older-one
    description: Of two policies for one Service, the later is rejected as Conflicted.
    rule: "GW-22: of two policies for one target the older prevails, then the first by name"
    counterparts: [backendtlspolicy-conflict-resolution]
    steps:
    - apply:
        objects:
        - <<: *policy
          metadata: {name: first}
          spec: {<<: *target, validation: {<<: *hostname, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}
        - <<: *policy
          metadata: {name: second}
          spec: {<<: *target, validation: {<<: *hostname, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}
    - expect: {status: {ancestors: [{ancestorRef: {name: public}, conditions: [{<<: *rejected, reason: Conflicted}]}]}}
    - expect:
        object: backendtlspolicy/first
        status: {ancestors: [{ancestorRef: {name: public}, conditions: [*accepted]}]}

  - name: backendtlspolicy-accepts-subject-alt-names
    description: A policy with subjectAltNames is accepted.
    features: [BackendTLSPolicySANValidation]
    rule: "BackendTLSPolicyValidation.subjectAltNames: host names and URIs are valid configuration"
    counterparts: [backendtlspolicy-san]
    steps:
    - apply:
        objects:
        - <<: *policy
          spec:
            <<: *target
            validation:
              <<: *hostname
              caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]
              subjectAltNames: [{type: Hostname, hostname: rates.example.com}, {type: URI, uri: "spiffe://example.com/rates"}]
    - expect: {status: {ancestors: [{ancestorRef: {name: public}, conditions: [{<<: *accepted, reason: Accepted}]}]}}

  - name: backendtlspolicy-passes-check
    description: A policy's status, and that of its route and Gateway, break no rule of `check`.
    rule: "every rule of `kubectl statusagg check`"
    steps:
    - apply:
        objects:
        - <<: *policy
          spec: {<<: *target, validation: {<<: *hostname, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}
    - expect: {status: {$current: true}}
    - check: {}
