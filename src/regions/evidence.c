#include "regions/evidence.h"
#include <stdlib.h>
#include "regions/fixed.h"
int32_t rbir_weigh_evidence(const rbir_placing *placing) {
    int32_t score = 0;
    for (int index = 0; index < placing->count && index < 48; index++) {
        const rbir_link *link = &placing->links[index];
        int near = 0;
        for (int other = 0; other < index; other++) {
            rbir_frame_point p = rbir_center_of(link->a),
                             q = rbir_center_of(placing->links[other].a);
            int32_t s = 2 * rbir_sigma_of(link->a.size);
            near |= abs(p.x - q.x) < s && abs(p.y - q.y) < s;
        }
        score += near ? 0 : 22 - link->distance;
    }
    return score - 90;
}
