# The suite controller on Traefik 3.7.1.
apiVersion: statusagg.io/v1alpha1
kind: ConformanceConfig
suites: [controller]
provider: local
setup: ../../../../scripts/lib/start-traefik
strict: true
set: {gatewayClass: edge, port: 18000, httpsPort: 18001, tlsPort: 18002}
knownFailures:
- scenarios: [gateway-keeps-other-writers-conditions, httproute-keeps-other-writers-conditions]
  reason: It wipes another writer's condition.
- scenarios: listener-reports-an-unsupported-protocol
  reason: It gives the listener only Conflicted=True.
- scenarios: invalid-listeners-pass-check
  reason: It leaves out Programmed on the Gateway, and Accepted and Programmed on the invalid listener.
- scenarios: [httproute-drops-the-entry-of-a-former-parent, httproute-is-not-accepted-by-a-deleted-gateway]
  reason: It keeps a route's entry for a Gateway that the route no longer has (a SHOULD).
- scenarios: gateway-with-one-valid-listener-is-accepted
  reason: It rejects the whole Gateway (a SHOULD).
- scenarios: gateway-rejects-missing-parameters
  reason: It accepts the Gateway (a SHOULD).
