package main

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"webapp/api"
)

var managed = map[string]string{"app.kubernetes.io/managed-by": "webapp"}

type reconciler struct {
	client.Client
	writeChildren func(context.Context, client.Client, *api.WebApp) (readyReplicas int32, err error)
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	app := &api.WebApp{}
	if err := r.Get(ctx, request.NamespacedName, app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	ready, err := r.writeChildren(ctx, r.Client, app)
	if err != nil {
		return ctrl.Result{}, err
	}

	before := app.Status.DeepCopy()
	condition := metav1.Condition{Type: "Ready", Status: "False", Reason: "Progressing", ObservedGeneration: app.Generation}
	if ready >= app.Spec.Replicas {
		condition.Status, condition.Reason = "True", "Available"
	}
	meta.SetStatusCondition(&app.Status.Conditions, condition)
	app.Status.ObservedGeneration, app.Status.ReadyReplicas = app.Generation, ready
	if equality.Semantic.DeepEqual(before, &app.Status) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.Status().Update(ctx, app)
}
