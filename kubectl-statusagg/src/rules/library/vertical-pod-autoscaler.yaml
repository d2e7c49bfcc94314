# The Vertical Pod Autoscaler.
rules:
- target: {group: autoscaling.k8s.io, kind: VerticalPodAutoscaler}
  conditions: {RecommendationProvided: goal, ConfigUnsupported: fault, ConfigDeprecated: notice, LowConfidence: notice}

fixtures:
- apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  cases:
  - {verdict: Healthy, status: {conditions: [RecommendationProvided=True]}}
  - {verdict: Unknown, status: {conditions: [RecommendationProvided=False NoPodsMatched, NoPodsMatched=True]}}
  - {verdict: Failing, status: {conditions: [RecommendationProvided=True, ConfigUnsupported=True]}}
