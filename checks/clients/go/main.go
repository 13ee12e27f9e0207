// Creates a Wrong Queue and queries it, through the client of OpenAPI Generator's `go`.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"solverd"
)

func main() {
	configuration := solverd.NewConfiguration()
	configuration.Servers[0].URL = os.Args[1]
	api := solverd.NewAPIClient(configuration).WrongQueueAPI
	ctx := context.WithValue(context.Background(), solverd.ContextAccessToken, os.Args[2])

	instance := solverd.WrongQueueInstance{Pops: 2, Indices: []int64{2, 5}}
	created, _, err := api.CreateWrongQueue(ctx).WrongQueueInstance(instance).Execute()
	if err != nil {
		log.Fatal(err)
	}

	batch := solverd.WrongQueueQueries{Queries: []int64{3, 1<<53 + 1}, Pops: []int64{1, 2}}
	reply, _, err := api.QueryWrongQueue(ctx, created.Id).WrongQueueQueries(batch).Execute()
	if err != nil {
		log.Fatal(err)
	}
	var answers []int64 = reply.Answers
	fmt.Println(answers[0], answers[1])
}
