apiVersion: v2
name: sluice
description: A progressive-delivery traffic controller for Kubernetes that loses no request
type: application
version: 0.1.0
appVersion: 0.1.0
# The oldest version that is tested. The webhooks' match conditions rule out any before 1.28.
kubeVersion: '>=1.29.0-0'
