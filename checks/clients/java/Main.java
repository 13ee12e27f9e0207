import java.util.List;
import java.util.Set;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.WrongQueueApi;
import org.openapitools.client.model.WrongQueueInstance;
import org.openapitools.client.model.WrongQueueQueries;

/** Creates a Wrong Queue and queries it, through the client of OpenAPI Generator's `java`. */
public class Main {
    public static void main(String[] args) throws ApiException {
        var client = new ApiClient();
        client.updateBaseUri(args[0]);
        client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + args[1]));
        var api = new WrongQueueApi(client);

        // Each null is a URL parameter that is left out.
        var instance = new WrongQueueInstance().pops(2L).indices(Set.of(2L, 5L));
        String id = api.createWrongQueue(instance, null, null, null, null, null, null, null).getId();

        var batch = new WrongQueueQueries().queries(List.of(3L, (1L << 53) + 1)).pops(List.of(1L, 2L));
        List<Long> answers = api.queryWrongQueue(id, batch, null, null, null, null, null, null, null).getAnswers();
        System.out.println(answers.get(0) + " " + answers.get(1));
    }
}
