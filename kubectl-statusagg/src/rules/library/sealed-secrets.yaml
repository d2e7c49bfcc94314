# Sealed Secrets.
rules: []

fixtures:
- apiVersion: bitnami.com/v1alpha1
  kind: SealedSecret
  cases:
  - {verdict: Healthy, status: {conditions: [Synced=True]}}
  - {verdict: Failing, status: {conditions: [Synced=False]}}
