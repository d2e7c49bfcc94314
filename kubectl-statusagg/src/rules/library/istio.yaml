# Istio.
rules:
# By default Istio writes no status on its configuration. With analysis on, it lists what is wrong.
- target: {group: networking.istio.io, kind: "*"}
  optionalStatus: true
  conventions: true
  health: &analysis
  - when: status.?validationMessages.orValue([]).exists(m, m.?level.orValue('') in ['ERROR', 3])
    verdict: Failing
    reason: AnalysisError
    message: "Istio's analysis finds an error: {status.validationMessages[].type.code}"

- target: {group: security.istio.io, kind: "*"}
  optionalStatus: true
  conventions: true
  health: *analysis

- target: {group: telemetry.istio.io, kind: "*"}
  optionalStatus: true
  conventions: true
  health: *analysis

- target: {group: extensions.istio.io, kind: "*"}
  optionalStatus: true
  conventions: true
  health: *analysis

fixtures:
- apiVersion: networking.istio.io/v1
  kind: VirtualService
  cases: &configuration
  - {verdict: Healthy, status: {conditions: [Reconciled=True]}}
  - {verdict: Healthy}
  - {verdict: Unknown, metadata: {generation: 2}, status: {observedGeneration: "1", conditions: [Reconciled=True]}}
  - {verdict: Failing, status: {conditions: [Reconciled=True], validationMessages: [{level: ERROR, type: {code: IST0101}}]}}
- {apiVersion: security.istio.io/v1, kind: AuthorizationPolicy, cases: *configuration}
- {apiVersion: telemetry.istio.io/v1, kind: Telemetry, cases: *configuration}
- {apiVersion: extensions.istio.io/v1alpha1, kind: WasmPlugin, cases: *configuration}
- apiVersion: install.istio.io/v1alpha1
  kind: IstioOperator
  cases:
  - {verdict: Healthy, status: {status: HEALTHY}}
  - {verdict: Unknown, status: {status: RECONCILING}}
  - {verdict: Failing, status: {status: ERROR}}
  - {verdict: Failing, status: {status: ACTION_REQUIRED}}
