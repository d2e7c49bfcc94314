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
  # Another controller sets Issuing, a moment after Ready has turned False for one of these reasons.
  - when: >-
      !has(conditions.Issuing) && !has(status.lastFailureTime) && conditions.?Ready.reason.orValue('') in [
      'DoesNotExist', 'MissingData', 'SecretMismatch', 'IncorrectIssuer', 'RequestChanged']
    verdict: Unknown
    reason: Issuing
    message: "{conditions.Ready.message}"

- target: {group: cert-manager.io, kind: "*Issuer"}
  conventions: true
  health:
  # A CA's key is often that of a Certificate in the same release.
  - when: conditions.?Ready.reason.orValue('') == 'ErrGetKeyPair' && conditions.Ready.?message.orValue('').endsWith('not found')
    verdict: Unknown
    reason: SecretNotFound
    message: "{conditions.Ready.message}"

- target: {group: acme.cert-manager.io, kind: Order}
  conventions: true
  health:
  # In ACME, `ready` is the step before `valid`.
  - {when: "status.?state.orValue('') == 'ready'", verdict: Unknown, reason: Finalizing, message: has no certificate yet}

fixtures:
- apiVersion: cert-manager.io/v1
  kind: Certificate
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True Ready]}}
  - {verdict: Unknown, status: {conditions: [Ready=False DoesNotExist, Issuing=True DoesNotExist]}}
  - {verdict: Unknown, status: {conditions: [Ready=False DoesNotExist]}}
  - {verdict: Failing, status: {conditions: [Ready=True Ready, Issuing=False Failed]}}
  - {verdict: Failing, status: {lastFailureTime: "2026-01-01T00:00:00Z", conditions: [Ready=False Expired, Issuing=True Renewing]}}
- apiVersion: cert-manager.io/v1
  kind: Issuer
  cases: &issuers
  - {verdict: Healthy, status: {conditions: [Ready=True KeyPairVerified]}}
  - {verdict: Failing, status: {conditions: [Ready=False ErrGetKeyPair]}}
  - {verdict: Unknown, status: {conditions: [Ready=False ErrGetKeyPair secret "ca" not found]}}
- {apiVersion: cert-manager.io/v1, kind: ClusterIssuer, cases: *issuers}
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  cases:
  - {verdict: Healthy, status: {conditions: [Approved=True, Ready=True Issued]}}
  - {verdict: Unknown, status: {conditions: [Approved=True, Ready=False Pending]}}
  - {verdict: Failing, status: {conditions: [Denied=True, Ready=False Denied]}}
- apiVersion: acme.cert-manager.io/v1
  kind: Order
  cases:
  - {verdict: Healthy, status: {state: valid}}
  - {verdict: Unknown, status: {state: ready}}
  - {verdict: Failing, status: {state: errored}}
