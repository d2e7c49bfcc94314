apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: long-messages-are-cut
  labels: {suite: faults}
spec:
  description: Both edges fail at length. The message on the hub stays under 1 KiB and is still valid text.
  members: [edge-1, edge-2]
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/securitypolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - type: Accepted
            status: "False"
            reason: Invalid
            message: >-
              Der Schlüssel ost-1 ist ungültig. Der Schlüssel ost-2 ist ungültig. Der Schlüssel ost-3 ist
              ungültig. Der Schlüssel ost-4 ist ungültig. Der Schlüssel ost-5 ist ungültig. Der Schlüssel
              ost-6 ist ungültig. Der Schlüssel ost-7 ist ungültig. Der Schlüssel ost-8 ist ungültig. Der
              Schlüssel ost-9 ist ungültig. Der Schlüssel ost-10 ist ungültig. Der Schlüssel ost-11 ist
              ungültig. Der Schlüssel ost-12 ist ungültig. Der Schlüssel ost-13 ist ungültig. Der Schlüssel
              ost-14 ist ungültig. Der Schlüssel ost-15 ist ungültig. Der Schlüssel ost-16 ist ungültig. Der
              Schlüssel ost-17 ist ungültig. Der Schlüssel ost-18 ist ungültig. Der Schlüssel ost-19 ist
              ungültig. Der Schlüssel ost-20 ist ungültig. Der Schlüssel ost-21 ist ungültig. Der Schlüssel
              ost-22 ist ungültig.
  - setStatus:
      cluster: edge-2
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - type: Accepted
            status: "False"
            reason: Invalid
            message: >-
              Der Schlüssel west-1 ist ungültig. Der Schlüssel west-2 ist ungültig. Der Schlüssel west-3 ist
              ungültig. Der Schlüssel west-4 ist ungültig. Der Schlüssel west-5 ist ungültig. Der Schlüssel
              west-6 ist ungültig. Der Schlüssel west-7 ist ungültig. Der Schlüssel west-8 ist ungültig. Der
              Schlüssel west-9 ist ungültig. Der Schlüssel west-10 ist ungültig. Der Schlüssel west-11 ist
              ungültig. Der Schlüssel west-12 ist ungültig. Der Schlüssel west-13 ist ungültig. Der Schlüssel
              west-14 ist ungültig. Der Schlüssel west-15 ist ungültig. Der Schlüssel west-16 ist ungültig.
              Der Schlüssel west-17 ist ungültig. Der Schlüssel west-18 ist ungültig. Der Schlüssel west-19
              ist ungültig. Der Schlüssel west-20 ist ungültig. Der Schlüssel west-21 ist ungültig. Der
              Schlüssel west-22 ist ungültig.
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", message: {$matches: "^0/2 clusters", $contains: edge-1, $len: {$max: 1023}}}
