# The words by which a status is read where no rule speaks. docs/reference/conventions.md explains each
# list, and a test keeps that page equal to this file. Letter case and spaces do not matter.

# Whole condition types that have a role on every kind, also one whose rule has `health`.
types:
  required: [Accepted, Available, Established, Healthy, Programmed, Ready, ResolvedRefs, Succeeded, Synced]
  optional: [BackendsAvailable, Enforced]
  goal: [Complete, Completed]
  fault: [Conflicted, Degraded, Detached, Failed, PartiallyInvalid, Stalled]
  progress: [Reconciling]
  notice: [Aggregated, Merged, OverlappingTLSConfig, Overridden, RouteRulesOverlap, Warning]

# Words in a condition's type or reason, or in a field's name or value.
words:
  good: [
    accepted, admitted, applied, available, bound, compliant, connected, deployed, enforced,
    established, healthy, in sync, installed, issued, ok, operational, pass, passed, programmed,
    provisioned, reachable, ready, ready to use, realized, reconciled, released, succeeded,
    success, successful, synced, synchronized, up to date, valid,
  ]
  goal: [complete, completed, done, finished]
  step: [
    allocated, allowed, approved, attached, authenticated, authorized, bootstrapped, configured,
    created, found, generated, initialized, launched, loaded, normal, promoted, published,
    registered, resolved, satisfied, schedulable, scheduled, started, supported, updated,
    validated, verified,
  ]
  running: [
    active, as expected, green, listening, live, online, running, serving, stable, steady,
    streaming, up, watching,
  ]
  failure: [
    abort, aborted, back off, broken, conflict, conflicted, corrupt, corrupted, crash, crashed,
    critical, dead, deadline exceeded, degraded, denied, disk full, err, error, errored, errors,
    exception, expired, fail, failed, failing, failure, failures, fatal, fault, faulted, forbidden,
    invalid, lost, misconfigured, out of memory, red, refused, rejected, stalled, stuck, timed out,
    timeout, unable, unavailable, unhealthy, unreachable, unrecoverable, violation, violations,
  ]
  progress: [
    applying, awaiting, bootstrapping, building, cloning, configuring, connecting, creating,
    deleting, dependency not ready, deploying, draining, finalising, finalizing, in progress,
    init, initializing, installing, issuing, migrating, pausing, pending, preparing, processing,
    progressing, promoting, provisioning, queued, reconciling, recovering, remediating, resizing,
    restarting, restoring, rolling, rolling out, scaling, scaling down, scaling up, scheduling,
    starting, stopping, syncing, terminating, updating, upgrading, waiting,
  ]
  doubt: [
    blocked, canceled, cancelled, deleted, disconnected, down, drifted, exceeded, exhausted,
    fallback, hibernated, inactive, incomplete, inconclusive, insufficient, mismatch, missing,
    offline, orphaned, out of date, out of sync, outdated, partial, partially, paused, pressure,
    problem, rolled back, stale, stopped, suspended, terminated, unknown, warn, yellow,
  ]
  harmless: [
    affected, dead letter, deprecated, enabled, failure domain, failure domains, failure policy,
    idle, limited, managed, migratable, update available, updates available, upgradable,
    upgrade available, upgradeable, warning, warnings,
  ]
  unused: [disabled, not applicable, not configured, not enabled, not needed, not requested, not required, skipped]
  negation: [never, "no", non, not, without]

# Reasons with which Progressing=True means that the work is over, by how they end.
finishedReasons: [Complete, Completed, Finished, ReplicaSetAvailable, ReplicationControllerAvailable, Succeeded]

# Kinds that run to an end, by how their names end. For them, `running` is not yet good.
finiteKinds: [Backup, Build, Experiment, Job, Migration, Restore, Run, Task, Test, Workflow]

fields:
  # The last word of the name of a field that holds a word.
  state: [compliant, health, phase, state, status]
  # The first word of the name of a field that is not about the present.
  ignored: [desired, expected, initial, previous, requested, target]
  # The last word of the name of a field that holds an error, if the name has a failure word.
  error: [err, error, errors, failure, message, msg, reason]
  # Flags that are a failure when false. Any other only holds the verdict at Unknown.
  decisive: [healthy, pass, passed, success, valid]
  # How many there should be. The first that is there counts.
  wanted: [
    status.desiredReplicas, spec.replicas, spec.instances, status.desiredNumberScheduled,
    status.expectedNodes, status.replicas,
  ]
  ready: [
    availableNodes, availableReplicas, numberAvailable, numberReady, readyInstances,
    readyReplicas, updatedAvailableReplicas, updatedReadyReplicas,
  ]
  updated: [updatedNumberScheduled, updatedReplicas, upToDateReplicas]
  # Counters that are zero once a change has landed.
  outstanding: [numberUnavailable, unavailableReplicas]
  # Fields that are equal once a change has landed.
  pairs:
  - [status.currentRevision, status.updateRevision]
  - [status.currentHash, status.updateHash]
  - [status.currentState, status.desiredState]
  - [status.currentVersion, status.desiredVersion]
  - [status.currentVersion, status.targetVersion]
  - [status.lastAppliedRevision, status.lastAttemptedRevision]
  - [status.lastEvaluatedGeneration, metadata.generation]
  - [status.lastObservedGeneration, metadata.generation]
  - [status.reconciledGeneration, metadata.generation]
