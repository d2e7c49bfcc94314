# cert-manager.
rules:
- target: {group: cert-manager.io, kind: Certificate}
  # Its controller drops this when it writes the object.
  specDefaults: {spec.isCA: false}
  conditions: {Ready: required}
  conventions: true
  health:
  # Ready is False until the first certificate is issued. An attempt that failed sets lastFailureTime.
  - when: conditions.?Issuing.status.orValue('') == 'True' && !has(status.lastFailureTime)
    verdict: Unknown
    reason: Issuing
    message: "{conditions.Issuing.message}"

fixtures:
- apiVersion: cert-manager.io/v1
  kind: Certificate
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True Ready]}}
  - {verdict: Unknown, status: {conditions: [Ready=False DoesNotExist, Issuing=True DoesNotExist]}}
  - {verdict: Failing, status: {conditions: [Ready=True Ready, Issuing=False Failed]}}
  - {verdict: Failing, status: {lastFailureTime: "2026-01-01T00:00:00Z", conditions: [Ready=False Expired, Issuing=True Renewing]}}
- apiVersion: cert-manager.io/v1
  kind: Issuer
  cases: &issuers
  - {verdict: Healthy, status: {conditions: [Ready=True KeyPairVerified]}}
  - {verdict: Failing, status: {conditions: [Ready=False ErrGetKeyPair]}}
- {apiVersion: cert-manager.io/v1, kind: ClusterIssuer, cases: *issuers}
