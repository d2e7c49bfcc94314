# The types of a ClusterServiceVersion's fields, each of which may be absent. `[T]` is a list of T,
# and a word is one of the types in validation.rs. Names that share a type are joined by spaces.
metadata:
  name namespace: text
  labels annotations: labels
spec:
  displayName description maturity replaces: text
  keywords skips: [text]
  labels annotations: labels
  selector: LabelSelector
  provider: {name url: text}
  links: [{name url: text}]
  maintainers: [{name email: text}]
  icon: [{base64data mediatype: text}]
  installModes: [{type: text, supported: flag}]
  nativeAPIs: [{group version kind: text}]
  relatedImages: [{name image: text}]
  cleanup: {enabled: flag}
  install:
    strategy: text
    spec:
      deployments: [{name: text, label: labels, spec: DeploymentSpec}]
      permissions clusterPermissions: [{serviceAccountName: text, rules: [PolicyRule]}]
  customresourcedefinitions apiservicedefinitions:
    owned required:
    - name group version kind displayName description deploymentName: text
      containerPort: number
      resources: [{name kind version: text}]
      specDescriptors statusDescriptors actionDescriptors:
      - {path displayName description: text, x-descriptors: [text]}
  webhookdefinitions:
  - generateName type deploymentName webhookPath: text
    failurePolicy matchPolicy reinvocationPolicy sideEffects: text
    containerPort timeoutSeconds: number
    targetPort: IntOrString
    admissionReviewVersions conversionCRDs: [text]
    objectSelector: LabelSelector
    rules: [RuleWithOperations]
